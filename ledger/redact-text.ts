import { isSecretName, redacted, secretWords } from './redact.ts';

const value = String.raw`\\"(?:[^"\\\n]|\\[^"])*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`;

/** In each pattern the first group stays, and the rest of the match goes. */
const secretPatterns = [
  /(-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----)[^-]*(?:-(?!----END)[^-]*)*/g,
  new RegExp(String.raw`(--from-literal[= ]["']?[^=\s]{1,253}=)(?:${value}|[^\n]*?(?= --|\n|$))`, 'g'),
  new RegExp(String.raw`((?<!\S)--?[\w-]{0,40}?(?:${secretWords})[\w-]{0,40}[= ]+)(?!-)(?:${value}|\S+)`, 'gi'),
  new RegExp(
    String.raw`((?:${secretWords})[\w.-]{0,40}\\?["']?[ \t]{0,8}[:=][ \t]{0,40})(?![|>]|\s)(?:${value}|.+)`,
    'gi',
  ),
  /(\b(?:Bearer|Basic) )[\w.~+/=-]{8,}/g,
  /(:\/\/[^\s/:@]{0,256}:)[^\s/]{1,512}(?=@)/g,
  /(:\/\/)[^\s/:@]{1,256}(?=@)/g,
  /(:\/\/[^\s?"']{1,512}\?)[^\s"']+/g,
  /()(?<![\w-])(?:eyJ[\w-]{8,}\.[\w.-]{8,}|(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|AKIA|AIza|hf_)[\w-]{16,})/g,
];

const secretKind = /\bkind\\?["']?:\s{0,8}\\?["']?Secret/;
const secretDataKey = /^(data|stringData|kubectl\.kubernetes\.io\/last-applied-configuration)$/;
const inlineData = /(\b(?:data|stringData)\\?["']?:\s{0,8})\{[^}]*\}?/g;
const keyLine = /^([ \t-]*)["']?([\w./-]{1,300})["']?:(?:[ \t]+(.*))?$/;

/**
 * Removes what looks like a secret from YAML, command lines and logs.
 * `isAboutSecret` says that `data` in this text is a Secret's even where no `kind` says so, as in a patch.
 */
export function redactText(text: string, isAboutSecret = false): string {
  const holdsSecret = isAboutSecret || secretKind.test(text);
  const withoutData = holdsSecret ? text.replace(inlineData, `$1${redacted}`) : text;

  return secretPatterns.reduce(
    (result, pattern) => result.replace(pattern, `$1${redacted}`),
    redactYamlBlocks(withoutData, holdsSecret).replace(
      /(\bname\\?["']?: ?\\?["']?([\w.-]{1,253})\\?["']?, ?\\?["']?value\\?["']?: ?)[^}\n]*/g,
      (pair, start: string, name: string) => (isSecretName(name) ? start + redacted : pair),
    ),
  );
}

/** Goes by indentation instead of parsing, since the YAML may be cut short, or lie inside a shell line. */
function redactYamlBlocks(text: string, holdsSecret: boolean): string {
  const kept: string[] = [];
  let blockIndent = Number.POSITIVE_INFINITY;
  let followsSecretName = false;

  for (const line of text.split('\n')) {
    const depth = line.search(/\S/);

    if (blockIndent !== Number.POSITIVE_INFINITY && (depth === -1 || depth > blockIndent)) {
      continue;
    }

    const [, indent = '', key = '', rest = ''] = keyLine.exec(line.trimEnd()) ?? [];
    const opensBlock = rest === '' || /^[|>]/.test(rest);
    const isSecret =
      (holdsSecret && secretDataKey.test(key)) ||
      (followsSecretName && key === 'value') ||
      (opensBlock && isSecretName(key));

    followsSecretName = key === 'name' && isSecretName(rest);
    blockIndent = isSecret ? indent.length : Number.POSITIVE_INFINITY;
    kept.push(isSecret ? `${indent}${key}: ${redacted}` : line);
  }

  return kept.join('\n');
}
