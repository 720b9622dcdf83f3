import {
  type ClassifiedText,
  characterWidth,
  lower,
  mark,
  newline,
  numeral,
  space,
  symbol,
  uncased,
  upper,
} from './character-kinds.ts';
import type { EncodingName } from './tokenizer-name.ts';

/** Where the piece that begins at `start` ends. No token crosses from one piece into the next. */
type FindPieceEnd = (text: ClassifiedText, start: number) => number;

/**
 * The reference splits text by a regular expression, whose parts are quoted below. These scanners give the same pieces
 * faster, cannot overflow the stack on a long word, and do not depend on Node's version of Unicode.
 */
export const pieceScanners: Record<EncodingName, FindPieceEnd> = {
  o200k_base(text, start) {
    const wordStart = skipOne(text, start, space | symbol);

    if (isKind(text, wordStart, letter | mark)) {
      return skipContraction(text, skipCasedWord(text, wordStart));
    }

    return skipNonWord(text, start, slash);
  },

  cl100k_base(text, start) {
    const contractionEnd = skipContraction(text, start);

    if (contractionEnd > start) {
      return contractionEnd;
    }

    const wordStart = skipOne(text, start, space | symbol | mark);

    return isKind(text, wordStart, letter) ? skipAll(text, wordStart, letter) : skipNonWord(text, start, lineFeed);
  },
};

const letter = upper | lower | uncased;
const apostrophe = 0x27;
const blank = 0x20;
const lineFeed = 0x0a;
const slash = 0x2f;

/** The reference folds case, and the long s folds to s. */
const contraction = /^'(?:[stmdſ]|re|ve|ll)/i;
const decoder = new TextDecoder();

/** `U*L+|U+L*`, where uncased letters and marks belong to both U (upper case) and L (lower case). */
function skipCasedWord(text: ClassifiedText, start: number): number {
  const upperEnd = skipAll(text, start, upper | uncased | mark);

  if (isKind(text, upperEnd, lower)) {
    return skipAll(text, upperEnd, lower | uncased | mark);
  }

  const uncasedEnd = findEndOfLast(text, start, upperEnd, uncased | mark);

  return uncasedEnd > start ? uncasedEnd : upperEnd;
}

/** `(?i:'s|'t|'re|'ve|'m|'ll|'d)?` */
function skipContraction({ bytes }: ClassifiedText, start: number): number {
  return bytes[start] === apostrophe ? start + measureContraction(bytes, start) : start;
}

function measureContraction(bytes: Uint8Array, start: number): number {
  const [match = ''] = contraction.exec(decoder.decode(bytes.subarray(start, start + 3))) ?? [];

  return Buffer.byteLength(match);
}

/** `\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*`, with `trailer` among the line breaks, or else whitespace. */
function skipNonWord(text: ClassifiedText, start: number, trailer: number): number {
  if (isKind(text, start, numeral)) {
    return skipOne(text, skipOne(text, skipOne(text, start, numeral), numeral), numeral);
  }

  const symbolsStart = text.bytes[start] === blank ? start + 1 : start;
  let end = skipAll(text, symbolsStart, symbol | mark);

  if (end === symbolsStart) {
    return skipWhitespace(text, start);
  }

  while (isKind(text, end, newline) || text.bytes[end] === trailer) {
    end++;
  }

  return end;
}

/** `\s*[\r\n]+|\s+(?!\S)|\s+`: up to the last line break, else all but the space that leads the next piece. */
function skipWhitespace(text: ClassifiedText, start: number): number {
  const end = skipAll(text, start, space | newline);
  const lineEnd = findEndOfLast(text, start, end, newline);

  if (lineEnd > start) {
    return lineEnd;
  }

  if (text.kinds[end] === 0) {
    return end;
  }

  let lastStart = end - 1;

  while (isContinuationByte(text.bytes[lastStart] ?? 0)) {
    lastStart--;
  }

  return lastStart > start ? lastStart : end;
}

function skipOne(text: ClassifiedText, start: number, wanted: number): number {
  return isKind(text, start, wanted) ? start + characterWidth(text.bytes[start] ?? 0) : start;
}

function skipAll({ kinds }: ClassifiedText, start: number, wanted: number): number {
  let end = start;

  while (((kinds[end] ?? 0) & wanted) !== 0) {
    end++;
  }

  return end;
}

/** `start` if there is none. */
function findEndOfLast({ kinds }: ClassifiedText, start: number, end: number, wanted: number): number {
  let index = end;

  while (index > start && ((kinds[index - 1] ?? 0) & wanted) === 0) {
    index--;
  }

  return index;
}

function isKind(text: ClassifiedText, index: number, wanted: number): boolean {
  return ((text.kinds[index] ?? 0) & wanted) !== 0;
}

function isContinuationByte(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}
