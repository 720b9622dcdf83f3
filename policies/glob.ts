/** A test for any of the globs, in which `*` stands for any text and `?` for one character. Case matters. */
export function compileGlobs(globs: readonly string[]): (text: string) => boolean {
  const exact = new Set(globs.filter((glob) => !isGlob(glob)));
  const patterns = globs.filter(isGlob);

  return (text) => exact.has(text) || patterns.some((pattern) => matchesGlob(pattern, text));
}

export function isGlob(text: string): boolean {
  return text.includes('*') || text.includes('?');
}

/** Only the latest star is ever retried, where a regular expression could take exponential time. */
export function matchesGlob(glob: string, text: string): boolean {
  let inGlob = 0;
  let inText = 0;
  let star = -1;
  let starEnd = 0;

  while (inText < text.length) {
    if (glob[inGlob] === '*') {
      star = inGlob++;
      starEnd = inText;
    } else if (glob[inGlob] === '?' || glob[inGlob] === text[inText]) {
      inGlob++;
      inText++;
    } else if (star === -1) {
      return false;
    } else {
      inGlob = star + 1;
      inText = ++starEnd;
    }
  }

  while (glob[inGlob] === '*') {
    inGlob++;
  }

  return inGlob === glob.length;
}
