import { once } from 'node:events';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readChunks } from '../../transport/read-chunks.ts';

test('a flood that is slow to handle does not keep signals and timers waiting', async () => {
  const source = Readable.from(['a', 'b', 'c']);
  const events = [];

  readChunks(source, (chunk) => {
    events.push(chunk);
    setImmediate(() => events.push('turn'));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  });

  await once(source, 'end');

  expect(events.slice(0, 5)).toEqual(['a', 'turn', 'b', 'turn', 'c']);
});
