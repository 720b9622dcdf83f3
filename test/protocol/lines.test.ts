import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinFrame, peekFrame } from '../../protocol/frame.ts';
import { HeldLines } from '../../protocol/held-lines.ts';
import { LineSplitter } from '../../protocol/lines.ts';

const byte = fc.oneof(fc.constantFrom(0x0a, 0x0d), fc.nat(255));
const chunkings = fc.array(fc.array(byte, { minLength: 1 }).map((bytes) => Buffer.from(bytes)));

test('frames and their endings add up to the stream, for any chunking', () => {
  fc.assert(
    fc.property(chunkings, (chunks) => {
      const lines = [];
      const splitter = new LineSplitter(1e6, (frame) => lines.push(joinFrame(frame).toString('latin1')));

      chunks.forEach((chunk) => void splitter.push(chunk));
      splitter.end();

      const expected =
        Buffer.concat(chunks)
          .toString('latin1')
          .match(/[^\n]*\n|[^\n]+/g) ?? [];

      expect(lines).toEqual(expected.map((line) => line.replace(/\r?\n?$/, '')));
    }),
  );
});

test('held lines lose no byte, also past the limit', () => {
  fc.assert(
    fc.property(chunkings, fc.nat(12), (chunks, limit) => {
      const released = [];
      const lines = new HeldLines(limit, {
        onLine(line) {
          expect(line.length).toBeLessThanOrEqual(limit);
          expect(line.subarray(0, -1).includes(0x0a)).toBe(false);
          released.push(line);
        },
        onOversized: (piece) => released.push(piece),
      });

      chunks.forEach((chunk) => void lines.push(chunk));
      lines.end();

      expect(Buffer.concat(released)).toEqual(Buffer.concat(chunks));
    }),
  );
});

test('a frame past the limit keeps its size and its two ends, and little else', () => {
  const frames = [];
  const splitter = new LineSplitter(100_000, (frame) => frames.push(frame));

  splitter.push(Buffer.from('start'));
  Array.from({ length: 100 }, () => splitter.push(Buffer.alloc(50_000, 'x')));
  splitter.push(Buffer.from('end\r\nnext\n'));

  expect(frames[0]).toMatchObject({ bytes: 5_000_008, isWhole: false });
  expect(peekFrame(frames[0], 0, 6)).toBe('startx');
  expect(joinFrame(frames[0]).toString()).toMatch(/xend$/);
  expect(joinFrame(frames[0]).length).toBeLessThan(50_000);
  expect(frames[1]).toMatchObject({ bytes: 4, isWhole: true });
});
