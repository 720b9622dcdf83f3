import { findKnownResource } from '../../policies/kubernetes/resources.ts';

/** The lower-case words of a name or a sentence: `TLSSecretRef` is tls, secret, ref. */
export function splitWords(text: string): string[] {
  return (text.match(/\p{Lu}+s?(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{N}+|\p{Lo}/gu) ?? []).map((word) => word.toLowerCase());
}

/** Enough to match a plural with its singular, if both pass through here. */
export function stem(word: string): string {
  return word
    .replace(/ies$/, 'y')
    .replace(/(?<=\p{L}{2})(es|s|e)$/u, '')
    .replace(/s+$/, '');
}

/** The API group of a kind that Kubernetes itself has. */
export function findBuiltInGroup(kind: string): string | undefined {
  const { plural, group } = findKnownResource(kind.toLowerCase()) ?? {};

  // Short names resolve too, and `no` is not a mention of a Node.
  return plural && stem(plural) === stem(kind.toLowerCase()) ? (group ?? undefined) : undefined;
}
