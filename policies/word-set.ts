/** Long tables of words are easier to read and to amend as running text. */
export function wordSet(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}
