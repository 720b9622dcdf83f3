import type { Merger } from './merger.ts';

const wordBytes = 4;
const slotBits = 14;

/** A slot is three words of a piece's bytes, then its length and its count in one. */
const slotWords = 4;

/** Longer pieces are not kept. The text must have this many bytes to spare, as whole words are read past a piece. */
export const maxCachedBytes = 3 * wordBytes;

/** For each length, which bits of the three words belong to the piece. */
const masks = Int32Array.from({ length: (maxCachedBytes + 1) * slotWords }, (_, index) => {
  const bytesLeft = Math.floor(index / slotWords) - (index % slotWords) * wordBytes;

  return 256 ** Math.min(Math.max(bytesLeft, 0), wordBytes) - 1;
});

/** Remembers the counts of recent short pieces, and finds them with no loop over their bytes. */
export class PieceCache {
  readonly #merger: Merger;
  readonly #text: DataView;
  readonly #slots = new Int32Array(slotWords << slotBits);

  constructor(merger: Merger, text: Uint8Array) {
    this.#merger = merger;
    this.#text = new DataView(text.buffer, text.byteOffset, text.length);
  }

  countPiece(start: number, end: number): number {
    const length = end - start;

    if (length > maxCachedBytes) {
      return this.#merger.countPiece(start, end);
    }

    const text = this.#text;
    const first = text.getInt32(start, true) & (masks[length * slotWords] ?? 0);
    const second = text.getInt32(start + wordBytes, true) & (masks[length * slotWords + 1] ?? 0);
    const third = text.getInt32(start + 2 * wordBytes, true) & (masks[length * slotWords + 2] ?? 0);

    const hash = Math.imul(first, 0x9e3779b1) ^ Math.imul(second, 0x85ebca6b) ^ Math.imul(third, 0xc2b2ae35);
    const slot = (hash >>> (32 - slotBits)) * slotWords;
    const slots = this.#slots;
    const lengthAndCount = slots[slot + 3] ?? 0;

    if (
      lengthAndCount >> 8 === length &&
      slots[slot] === first &&
      slots[slot + 1] === second &&
      slots[slot + 2] === third
    ) {
      return lengthAndCount & 0xff;
    }

    const count = this.#merger.countPiece(start, end);

    slots[slot] = first;
    slots[slot + 1] = second;
    slots[slot + 2] = third;
    slots[slot + 3] = (length << 8) | count;

    return count;
  }
}
