import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { LineOutput } from '../../transport/line-output.ts';

test('refusals do not pile up without end behind an unfinished line', () => {
  const [sink, server, client] = [new PassThrough({ highWaterMark: 4_000_000 }), new PassThrough(), new PassThrough()];
  const output = new LineOutput(sink);
  const refusal = 'x'.repeat(600_000);

  output.write(Buffer.from('half'), server);
  output.insert(refusal, client);
  expect(client.isPaused()).toBe(false);

  output.insert(refusal, client);
  expect(client.isPaused()).toBe(true);

  output.write(Buffer.from(' a line\n'), server);
  expect(client.isPaused()).toBe(false);
  expect(sink.read().toString()).toBe(`half a line\n${refusal}\n${refusal}\n`);
});
