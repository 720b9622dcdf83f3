import { carriageReturn, lineFeed } from './lines.ts';

interface HeldLineListener {
  /** A whole line, with its ending if it has one. */
  onLine(line: Buffer): void;
  /** A piece of a line that is too long to hold. Its pieces come in order, and none is missing. */
  onOversized(piece: Buffer, isFirst: boolean): void;
}

/** Holds a stream back until each line is whole, for a relay that must decide before it forwards. No byte is lost. */
export class HeldLines {
  readonly #limit: number;
  readonly #listener: HeldLineListener;
  #pieces: Buffer[] = [];
  #bytes = 0;

  constructor(limit: number, listener: HeldLineListener) {
    this.#limit = limit;
    this.#listener = listener;
  }

  push(chunk: Buffer): void {
    let start = 0;

    while (start < chunk.length) {
      const end = chunk.indexOf(lineFeed, start) + 1 || chunk.length;

      this.#add(end - start === chunk.length ? chunk : chunk.subarray(start, end));
      start = end;

      if (chunk[end - 1] === lineFeed) {
        this.end();
      }
    }
  }

  end(): void {
    const pieces = this.#pieces;
    const [first] = pieces;

    this.#pieces = [];
    this.#bytes = 0;

    if (first) {
      this.#listener.onLine(pieces.length === 1 ? first : Buffer.concat(pieces));
    }
  }

  #add(piece: Buffer): void {
    const wasOversized = this.#bytes > this.#limit;

    this.#bytes += piece.length;
    this.#pieces.push(piece);

    if (this.#bytes > this.#limit) {
      for (const [index, held] of this.#pieces.splice(0).entries()) {
        this.#listener.onOversized(held, !wasOversized && index === 0);
      }
    }
  }
}

export function splitEnding(line: Buffer): { content: Buffer; ending: Buffer } {
  let end = line.length;

  end -= line[end - 1] === lineFeed ? 1 : 0;
  end -= line[end - 1] === carriageReturn ? 1 : 0;

  return { content: line.subarray(0, end), ending: line.subarray(end) };
}
