// One bit for each kind of character that the encodings tell apart, so that a set of kinds is a mask.
export const upper = 1;
export const lower = 2;
export const uncased = 4;
export const mark = 8;
export const numeral = 16;
export const newline = 32;
export const space = 64;
export const symbol = 128;

/** UTF-8 text, with the kind of the character to which each byte belongs. Both arrays hold 0 just past its end. */
export interface ClassifiedText {
  bytes: Uint8Array;
  kinds: Uint8Array;
}

/** Fills in the kinds of the first `length` bytes, from a table of every code point's kind. */
export function classifyBytes({ bytes, kinds }: ClassifiedText, length: number, kindTable: Uint8Array): void {
  let index = 0;

  while (index < length) {
    const lead = bytes[index] ?? 0;

    if (lead < 0x80) {
      kinds[index++] = kindTable[lead] ?? 0;
      continue;
    }

    const end = index + characterWidth(lead);
    const kind = kindTable[decodeCodePoint(bytes, index, end)] ?? 0;

    while (index < end) {
      kinds[index++] = kind;
    }
  }

  bytes[length] = 0;
  kinds[length] = 0;
}

/** How many bytes the character takes that begins with `lead`. */
export function characterWidth(lead: number): number {
  return lead < 0x80 ? 1 : Math.clz32(~lead << 24);
}

function decodeCodePoint(bytes: Uint8Array, start: number, end: number): number {
  let codePoint = (bytes[start] ?? 0) & (0x7f >> (end - start));

  for (let index = start + 1; index < end; index++) {
    codePoint = (codePoint << 6) | ((bytes[index] ?? 0) & 0x3f);
  }

  return codePoint;
}
