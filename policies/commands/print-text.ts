import type { Stream } from './process.ts';

const valueSlot = /^%[sdb]$/;

export function echo(words: string[]): Stream {
  const options = /^-[neE]+$/.test(words[0] ?? '') ? words[0] : undefined;
  const text = words.slice(options ? 1 : 0).join(' ');

  return { text: `${options?.includes('e') ? readEscapes(text) : text}\n` };
}

/** The format is used again until the values run out. */
export function printf(words: string[]): Stream {
  const [format = '', ...values] = words[0] === '--' ? words.slice(1) : words;
  const pieces = readEscapes(format).split(/(%.?)/s);
  const slots = pieces.filter((piece) => valueSlot.test(piece)).length;
  const rounds = slots === 0 ? 1 : Math.max(1, Math.ceil(values.length / slots));

  if (pieces.some((piece) => /^%(?![sdb%])/.test(piece)) || (rounds > 1 && rounds * format.length > 1_000_000)) {
    return undefined;
  }

  const remaining = values.values();

  const fill = (piece: string): string => {
    const text = valueSlot.test(piece) ? (remaining.next().value ?? '') : piece.replace('%%', '%');

    return piece === '%b' ? readEscapes(text) : text;
  };

  return { text: Array.from({ length: rounds }, () => pieces.map(fill).join('')).join('') };
}

function readEscapes(text: string): string {
  return text.replace(/\\([nt\\"])/g, (_, letter: string) => ({ n: '\n', t: '\t' })[letter] ?? letter);
}
