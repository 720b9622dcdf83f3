import { type Frame, FrameCollector } from './frame.ts';

export const lineFeed = 0x0a;
export const carriageReturn = 0x0d;

/** `isClosed` is false for a last line that the stream broke off. */
type LineListener = (frame: Frame, isClosed: boolean) => void;

/** Cuts a stdio stream into frames, however it is chunked, in linear time and without copying. */
export class LineSplitter {
  readonly #collector: FrameCollector;
  readonly #onLine: LineListener;

  /** A carriage return at the end of a chunk is framing only if a line feed follows it. */
  #holdsReturn = false;

  constructor(limit: number, onLine: LineListener) {
    this.#collector = new FrameCollector(limit);
    this.#onLine = onLine;
  }

  get isMidLine(): boolean {
    return this.#collector.bytes > 0 || this.#holdsReturn;
  }

  push(chunk: Buffer): void {
    let start = 0;

    while (start < chunk.length) {
      const end = chunk.indexOf(lineFeed, start);

      this.#add(chunk, start, end === -1 ? chunk.length : end);

      if (end === -1) {
        return;
      }

      this.#emit(true);
      start = end + 1;
    }
  }

  end(): void {
    if (this.isMidLine) {
      this.#emit(false);
    }
  }

  #add(chunk: Buffer, start: number, end: number): void {
    if (start === end) {
      return;
    }

    if (this.#holdsReturn) {
      this.#collector.add(Buffer.of(carriageReturn));
    }

    this.#holdsReturn = chunk[end - 1] === carriageReturn;
    this.#collector.add(chunk.subarray(start, this.#holdsReturn ? end - 1 : end));
  }

  #emit(isClosed: boolean): void {
    this.#holdsReturn = false;
    this.#onLine(this.#collector.take(), isClosed);
  }
}
