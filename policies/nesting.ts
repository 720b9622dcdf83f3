const deepestBrackets = 100;

/** The parsers of shell and YAML read nested text again at each level, so they are not given what is far too deep. */
export function isNestedTooDeeply(text: string): boolean {
  let depth = 0;

  for (const [bracket] of text.matchAll(/[()[\]{}]/g)) {
    depth = '([{'.includes(bracket) ? depth + 1 : Math.max(0, depth - 1);

    if (depth > deepestBrackets) {
      return true;
    }
  }

  return false;
}
