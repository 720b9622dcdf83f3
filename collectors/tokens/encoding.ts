import { type ClassifiedText, classifyBytes } from './character-kinds.ts';
import { readByteTable, readIntegerTable } from './compiled-tables.ts';
import { countPiece } from './merge.ts';
import { pieceScanners } from './pieces.ts';
import type { CountTokens, TokenCount } from './token-count.ts';
import type { EncodingName } from './tokenizer-name.ts';
import { Vocabulary } from './vocabulary.ts';

/** Text passes through a window of this size, so memory does not grow with it. */
const windowBytes = 512 * 1024;
const sampleBytes = 4096;

interface Encoding {
  vocabulary: Vocabulary;
  findPieceEnd: (typeof pieceScanners)[EncodingName];
  kindTable: Uint8Array;
  window: ClassifiedText;
}

const encoder = new TextEncoder();

export function loadEncoding(name: EncodingName): CountTokens {
  const encoding: Encoding = {
    vocabulary: new Vocabulary({
      bytes: readByteTable(`${name}-bytes`),
      offsets: readIntegerTable(`${name}-offsets`),
      slots: readIntegerTable(`${name}-slots`),
    }),
    findPieceEnd: pieceScanners[name],
    kindTable: readByteTable('character-kinds'),
    window: { bytes: new Uint8Array(windowBytes + 1), kinds: new Uint8Array(windowBytes + 1) },
  };

  return (text) => countText(encoding, text);
}

function countText(encoding: Encoding, text: string): TokenCount {
  const { bytes } = encoding.window;
  const count = { tokens: 0, approximate: false };
  let unread = text;
  let heldBack = 0;

  while (unread !== '') {
    const { read, written } = encoder.encodeInto(unread, bytes.subarray(heldBack, windowBytes));
    const length = heldBack + written;

    unread = unread.slice(read);
    classifyBytes(encoding.window, length, encoding.kindTable);

    const end = unread === '' ? length : findSettledEnd(encoding, length);

    if (end > 0) {
      count.tokens += countPieces(encoding, end);
      bytes.copyWithin(0, end, length);
      heldBack = length - end;
    } else {
      count.tokens += Math.round((countPiece(encoding.vocabulary, bytes, 0, sampleBytes) * length) / sampleBytes);
      count.approximate = true;
      heldBack = 0;
    }
  }

  return count;
}

/** What comes after the window can change its last two pieces, but none before them. 0 if it holds no more. */
function findSettledEnd({ findPieceEnd, window }: Encoding, length: number): number {
  let secondLastStart = 0;
  let lastStart = 0;

  for (let start = 0; start < length; start = findPieceEnd(window, start)) {
    secondLastStart = lastStart;
    lastStart = start;
  }

  return secondLastStart;
}

function countPieces({ vocabulary, findPieceEnd, window }: Encoding, end: number): number {
  let tokens = 0;
  let start = 0;

  while (start < end) {
    const pieceEnd = findPieceEnd(window, start);

    tokens += countPiece(vocabulary, window.bytes, start, pieceEnd);
    start = pieceEnd;
  }

  return tokens;
}
