/** The rank of bytes that are no token. It is above every real rank, so it never wins a merge. */
export const noRank = 0x7fffffff;

export interface VocabularyTables {
  /** Every token's bytes, in order of rank. */
  bytes: Uint8Array;
  /** Where each rank's bytes begin, and at last where they all end. */
  offsets: Int32Array;
  /** An open-addressed hash table. A slot is 0, or holds a hash's high bits above its token's rank + 1. */
  slots: Int32Array;
  /** The rank of every two bytes, as each merge begins by asking for these. */
  pairs: Int32Array;
}

const rankBits = 18;
const rankMask = (1 << rankBits) - 1;
const slotMask = (1 << (rankBits + 1)) - 1;

/** Looks tokens up by a range of bytes, without making a string or any other object. */
export class Vocabulary {
  readonly #bytes: Uint8Array;
  readonly #offsets: Int32Array;
  readonly #slots: Int32Array;
  readonly #pairs: Int32Array;

  constructor({ bytes, offsets, slots, pairs }: VocabularyTables) {
    this.#bytes = bytes;
    this.#offsets = offsets;
    this.#slots = slots;
    this.#pairs = pairs;
  }

  findPairRank(text: Uint8Array, start: number): number {
    return this.#pairs[readPair(text, start)] ?? noRank;
  }

  findRank(text: Uint8Array, start: number, end: number): number {
    const hash = hashBytes(text, start, end);

    for (let slot = hash & slotMask; ; slot = (slot + 1) & slotMask) {
      const entry = this.#slots[slot] ?? 0;

      if (entry === 0) {
        return noRank;
      }

      const rank = (entry & rankMask) - 1;

      if ((entry ^ hash) >>> rankBits === 0 && this.#spells(rank, text, start, end)) {
        return rank;
      }
    }
  }

  #spells(rank: number, text: Uint8Array, start: number, end: number): boolean {
    const shift = (this.#offsets[rank] ?? 0) - start;

    if (this.#offsets[rank + 1] !== end + shift) {
      return false;
    }

    for (let index = start; index < end; index++) {
      if (text[index] !== this.#bytes[index + shift]) {
        return false;
      }
    }

    return true;
  }
}

/** `tokens` are in order of rank. */
export function buildVocabularyTables(tokens: Uint8Array[]): VocabularyTables {
  const offsets = new Int32Array(tokens.length + 1);
  const slots = new Int32Array(slotMask + 1);
  const pairs = new Int32Array(1 << 16).fill(noRank);

  for (const [rank, token] of tokens.entries()) {
    const hash = hashBytes(token, 0, token.length);
    let slot = hash & slotMask;

    while (slots[slot] !== 0) {
      slot = (slot + 1) & slotMask;
    }

    slots[slot] = (hash & ~rankMask) | (rank + 1);
    offsets[rank + 1] = (offsets[rank] ?? 0) + token.length;

    if (token.length === 2) {
      pairs[readPair(token, 0)] = rank;
    }
  }

  return { bytes: Buffer.concat(tokens), offsets, slots, pairs };
}

function readPair(text: Uint8Array, start: number): number {
  return ((text[start] ?? 0) << 8) | (text[start + 1] ?? 0);
}

/** FNV-1a, folded because its low bits alone mix poorly. */
function hashBytes(text: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;

  for (let index = start; index < end; index++) {
    hash = Math.imul(hash ^ (text[index] ?? 0), 0x01000193);
  }

  return hash ^ (hash >>> 15);
}
