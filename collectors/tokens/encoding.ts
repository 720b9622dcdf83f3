import { type ClassifiedText, classifyBytes } from './character-kinds.ts';
import { readByteTable, readIntegerTable } from './compiled-tables.ts';
import { Merger } from './merger.ts';
import { maxCachedBytes, PieceCache } from './piece-cache.ts';
import { pieceScanners } from './pieces.ts';
import type { CountTokens, TokenCount } from './token-count.ts';
import type { EncodingName } from './tokenizer-name.ts';
import { Vocabulary } from './vocabulary.ts';

/** Text passes through a window of this size, so memory does not grow with it. */
const windowBytes = 512 * 1024;

/** A whole number of characters of any width. */
const sampleBytes = 3 * 2048;

interface Encoding {
  cache: PieceCache;
  findPieceEnd: (typeof pieceScanners)[EncodingName];
  kindTable: Uint8Array;
  window: ClassifiedText;
}

interface Progress {
  tokens: number;
  end: number;
}

const encoder = new TextEncoder();

export function loadEncoding(name: EncodingName): CountTokens {
  const window = { bytes: new Uint8Array(windowBytes + maxCachedBytes), kinds: new Uint8Array(windowBytes + 1) };

  const vocabulary = new Vocabulary({
    bytes: readByteTable(`${name}-bytes`),
    offsets: readIntegerTable(`${name}-offsets`),
    slots: readIntegerTable(`${name}-slots`),
    pairs: readIntegerTable(`${name}-pairs`),
  });

  const encoding: Encoding = {
    cache: new PieceCache(new Merger(vocabulary, window.bytes), window.bytes),
    findPieceEnd: pieceScanners[name],
    kindTable: readByteTable('character-kinds'),
    window,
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

    const { tokens, end } = countWindow(encoding, length, unread === '');

    if (end > 0) {
      count.tokens += tokens;
      bytes.copyWithin(0, end, length);
      heldBack = length - end;
    } else {
      count.tokens += Math.round((encoding.cache.countPiece(0, sampleBytes) * length) / sampleBytes);
      count.approximate = true;
      heldBack = 0;
    }
  }

  return count;
}

/** What follows a window can change its last two pieces, but none before them: those two wait for the next window. */
function countWindow({ cache, findPieceEnd, window }: Encoding, length: number, isLast: boolean): Progress {
  let tokens = 0;
  let start = 0;
  let end = findPieceEnd(window, start);

  while (start < length) {
    const nextEnd = end < length ? findPieceEnd(window, end) : length;

    if (nextEnd === length && !isLast) {
      break;
    }

    tokens += cache.countPiece(start, end);
    start = end;
    end = nextEnd;
  }

  return { tokens, end: start };
}
