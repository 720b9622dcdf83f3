import { carriageReturn, lineFeed } from '../../protocol/lines.ts';
import { UnreadableBody } from './content-coding.ts';
import { largestBodyBytes } from './read-body.ts';

/**
 * Cuts an event stream at its blank lines, without copying or parsing, so that an event can be passed on as the bytes
 * that it came in. A block is an event, or only comments and fields. `push` throws once a block passes the size limit.
 */
export class EventSplitter {
  #pieces: Buffer[] = [];
  #size = 0;
  #isLineEmpty = true;
  #endedInReturn = false;

  /** The blocks that `chunk` completes, each as its pieces. */
  push(chunk: Buffer): Buffer[][] {
    const blocks: Buffer[][] = [];
    const findLineEnd = createLineEndFinder(chunk);
    let blockStart = 0;
    let lineStart = this.#endedInReturn && chunk[0] === lineFeed ? 1 : 0;

    for (let end = findLineEnd(lineStart); end < chunk.length; end = findLineEnd(lineStart)) {
      const isBlank = this.#isLineEmpty && end === lineStart;

      lineStart = end + (chunk[end] === carriageReturn && chunk[end + 1] === lineFeed ? 2 : 1);
      this.#isLineEmpty = true;

      if (isBlank) {
        blocks.push([...this.takeRest(), chunk.subarray(blockStart, lineStart)]);
        blockStart = lineStart;
      }
    }

    this.#isLineEmpty &&= lineStart === chunk.length;
    this.#endedInReturn = chunk.at(-1) === carriageReturn;
    this.#hold(chunk.subarray(blockStart));

    return blocks;
  }

  /** What has come since the last blank line. */
  takeRest(): Buffer[] {
    this.#size = 0;

    return this.#pieces.splice(0);
  }

  #hold(piece: Buffer): void {
    this.#size += piece.length;

    if (this.#size > largestBodyBytes) {
      this.takeRest();

      throw new UnreadableBody(413, `An event is larger than ${largestBodyBytes / 1024 / 1024} MiB.`);
    }

    if (piece.length > 0) {
      this.#pieces.push(piece);
    }
  }
}

/** Remembers where each kind of line end comes next, so that a chunk is searched once however many lines it has. */
function createLineEndFinder(chunk: Buffer): (from: number) => number {
  let nextFeed = -1;
  let nextReturn = -1;

  function find(byte: number, from: number): number {
    const index = chunk.indexOf(byte, from);

    return index === -1 ? chunk.length : index;
  }

  return (from) => {
    nextFeed = nextFeed < from ? find(lineFeed, from) : nextFeed;
    nextReturn = nextReturn < from ? find(carriageReturn, from) : nextReturn;

    return Math.min(nextFeed, nextReturn);
  };
}
