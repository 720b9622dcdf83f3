import { MinHeap } from './min-heap.ts';
import { noRank, type Vocabulary } from './vocabulary.ts';

/** Up to here, scanning for the best pair is faster than keeping a heap. */
const maxScannedBytes = 64;

/** A piece as a linked list of parts, each known by the offset at which it begins. */
interface Parts {
  next: Int32Array;
  previous: Int32Array;
  /** The rank of each part joined to the one after it. */
  pairRanks: Int32Array;
}

const shortParts = createParts(maxScannedBytes);

/** Byte-pair encoding that only counts: join the lowest-ranked pair, leftmost first, until no pair is a token. */
export function countPiece(vocabulary: Vocabulary, text: Uint8Array, start: number, end: number): number {
  const length = end - start;

  if (length === 1 || vocabulary.findRank(text, start, end) !== noRank) {
    return 1;
  }

  return length <= maxScannedBytes
    ? mergeByScan(vocabulary, text, start, length)
    : mergeByHeap(vocabulary, text, start, length);
}

function mergeByScan(vocabulary: Vocabulary, text: Uint8Array, start: number, length: number): number {
  const piece = { vocabulary, text, start, length, parts: shortParts };
  const { next, pairRanks } = shortParts;

  splitIntoBytes(piece);

  for (let count = length; ; count--) {
    let best = 0;
    let bestRank = noRank;

    for (let part = 0; part < length; part = next[part] ?? length) {
      const rank = pairRanks[part] ?? noRank;

      if (rank < bestRank) {
        best = part;
        bestRank = rank;
      }
    }

    if (bestRank === noRank) {
      return count;
    }

    joinWithNext(piece, best);
  }
}

function mergeByHeap(vocabulary: Vocabulary, text: Uint8Array, start: number, length: number): number {
  const piece = { vocabulary, text, start, length, parts: createParts(length) };
  const { previous, pairRanks } = piece.parts;
  const candidates = new MinHeap();
  let count = length;

  // One number orders the pairs by rank, then by place.
  const offer = (part: number): void => {
    const rank = pairRanks[part] ?? noRank;

    if (rank !== noRank) {
      candidates.push(rank * length + part);
    }
  };

  splitIntoBytes(piece);

  for (let part = 0; part < length; part++) {
    offer(part);
  }

  for (let key = candidates.pop(); key !== undefined; key = candidates.pop()) {
    const rank = Math.floor(key / length);
    const part = key - rank * length;

    // A pair that has changed since it was offered is stale.
    if (pairRanks[part] === rank) {
      joinWithNext(piece, part);
      offer(part);
      offer(previous[part] ?? 0);
      count--;
    }
  }

  return count;
}

interface Piece {
  vocabulary: Vocabulary;
  text: Uint8Array;
  start: number;
  length: number;
  parts: Parts;
}

function createParts(length: number): Parts {
  return { next: new Int32Array(length), previous: new Int32Array(length + 1), pairRanks: new Int32Array(length) };
}

function splitIntoBytes(piece: Piece): void {
  const { next, previous } = piece.parts;

  for (let part = piece.length - 1; part >= 0; part--) {
    next[part] = part + 1;
    previous[part + 1] = part;
    rankPair(piece, part);
  }
}

function joinWithNext(piece: Piece, part: number): void {
  const { next, previous, pairRanks } = piece.parts;
  const absorbed = next[part] ?? 0;
  const following = next[absorbed] ?? 0;

  next[part] = following;
  previous[following] = part;
  pairRanks[absorbed] = noRank;
  rankPair(piece, part);

  if (part > 0) {
    rankPair(piece, previous[part] ?? 0);
  }
}

function rankPair({ vocabulary, text, start, length, parts }: Piece, part: number): void {
  const second = parts.next[part] ?? length;

  parts.pairRanks[part] =
    second < length ? vocabulary.findRank(text, start + part, start + (parts.next[second] ?? length)) : noRank;
}
