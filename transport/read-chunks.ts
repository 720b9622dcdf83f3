import type { Readable } from 'node:stream';

const maxTurnMs = 5;

/**
 * Hands over each chunk of a stream, and lets signals and timers run after one that took long.
 * Node reads up to 2 MB of a busy pipe in one turn, which as tiny lines is seconds of work.
 */
export function readChunks(source: Readable, onChunk: (chunk: Buffer) => void): void {
  source.on('data', (chunk: Buffer) => {
    const start = performance.now();

    onChunk(chunk);

    if (performance.now() - start > maxTurnMs && !source.isPaused()) {
      source.pause();
      setImmediate(() => source.resume());
    }
  });
}
