import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mcpmeterPath, query } from '../support/mcpmeter.ts';
import { referenceCount } from '../support/reference-count.ts';
import { cleanEnvironment, scratchFolder } from '../support/scratch.ts';
import { mockServerPath, startProxy, toolCall } from '../support/stdio-proxy.ts';

function spawnProxy(flags, command) {
  const home = scratchFolder();
  const ledger = join(home, 'ledger.db');
  const child = spawn(process.execPath, [mcpmeterPath, 'proxy', '--ledger', ledger, ...flags, '--', ...command], {
    env: cleanEnvironment(home),
    stdio: ['pipe', 'pipe', 'inherit'],
  });

  return { child, ledger };
}

const pieces = fc.oneof(
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  fc.constantFrom('\n', '\r\n', '\r', '\ufeff').map((text) => Buffer.from(text)),
  fc.json().map((text) => Buffer.from(`${text}\n`)),
  fc.jsonValue().map((value) => Buffer.from(`\n${JSON.stringify(toolCall(1, 'pods_delete', value))}\r\n`)),
  fc.constant(Buffer.from('\n{ "id" : 1, "result": {"uid": 1234567890123456789, "text": "né 日本 \\u00e9"} }\n')),
);

test.each([[[]], [['--fix-schemas']]])('any bytes in any chunks come back unchanged, with flags %j', async (flags) => {
  const chunkings = fc.tuple(fc.array(pieces, { minLength: 100, maxLength: 200 }), fc.infiniteStream(fc.nat(90)));

  await fc.assert(
    fc.asyncProperty(chunkings, async ([parts, sizes]) => {
      const sent = Buffer.concat(parts);
      const { child } = spawnProxy(flags, ['cat']);
      const received = buffer(child.stdout);

      // Until the proxy runs, chunks would run together in the pipe.
      child.stdin.write('\n');
      await once(child.stdout, 'readable');

      for (let start = 0, end = 0; start < sent.length; start = end) {
        end = start + 1 + sizes.next().value;
        child.stdin.write(sent.subarray(start, end));
        await delay(0);
      }

      child.stdin.end();

      expect((await received).subarray(1).equals(sent)).toBe(true);
    }),
    { numRuns: 3, endOnFailure: true },
  );
});

test('characters split across writes arrive whole, and count as if unsplit', async () => {
  const proxy = startProxy();
  const text = 'pod né 日本 🚀';

  expect((await proxy.call('read', { text, writeSize: 1 })).result.content[0].text).toBe(text);
  await proxy.end();
  expect(proxy.toolCalls()).toMatchObject([{ result_tokens: referenceCount(text), approximate: 0 }]);
});

test('noise on stdout is forwarded and counted, and metering goes on', async () => {
  const proxy = startProxy({ server: { banner: 'ready on stdio\n42\n' } });

  expect([await proxy.nextLine(), await proxy.nextLine()]).toEqual(['ready on stdio', '42']);
  await proxy.call('read');
  await proxy.end();

  expect(await proxy.nextLine()).toBeUndefined();
  expect(proxy.query('SELECT noise_lines FROM sessions')).toEqual([{ noise_lines: 2 }]);
  expect(proxy.toolCalls()).toMatchObject([{ status: 'ok', result_tokens: 1 }]);
});

test('ids that are one number to JavaScript are two calls', async () => {
  const proxy = startProxy();
  const raw = '{"content":[],"uid":1234567890123456789}';
  const withId = (id, call) => JSON.stringify(call).replace('"id":0', `"id":${id}`);

  proxy.send(withId('9007199254740992', toolCall(0, 'slow', { delayMs: 100, error: { code: 1, message: 'no' } })));
  proxy.send(withId('9007199254740993', toolCall(0, 'fast', { raw })));

  expect(await proxy.nextLine()).toBe(`{"result":${raw},"jsonrpc":"2.0","id":9007199254740993}`);
  await proxy.end();
  expect(proxy.toolCalls()).toMatchObject([
    { tool: 'slow', status: 'rpc_error', result_tokens: null },
    { tool: 'fast', status: 'ok' },
  ]);
});

test('the server gets the same environment and directory, and the ledger gets neither', async () => {
  const proxy = startProxy({ env: { KUBECONFIG: './kc', FOO: 'value-of-foo' } });
  const seen = JSON.parse((await proxy.call('read', { describeProcess: true })).result.content[0].text);

  await proxy.end();

  expect(seen.cwd).toBe(proxy.home);
  expect(seen.env).toEqual(cleanEnvironment(proxy.home, { KUBECONFIG: './kc', FOO: 'value-of-foo' }));
  expect(readFileSync(proxy.ledger, 'latin1')).not.toContain('value-of-foo');
});

test.each([
  { megabytes: 12, writeSize: 16_384, approximate: 0 },
  { megabytes: 64, writeSize: 1_048_576, approximate: 1 },
])('an answer of $megabytes MB reaches a slow client intact', async ({ megabytes, writeSize, approximate }) => {
  const order = { text: 'pod is ready ok,', repeat: (megabytes * 1024 * 1024) / 16, writeSize };
  const result = { content: [{ type: 'text', text: order.text.repeat(order.repeat) }] };
  const expected = `${JSON.stringify({ result, jsonrpc: '2.0', id: 1 })}\n`;
  const { child, ledger } = spawnProxy([], [process.execPath, mockServerPath]);
  const hash = createHash('sha256');
  let received = 0;

  child.stdin.write(`${JSON.stringify(toolCall(1, 'read', order))}\n`);
  await delay(500);

  for await (const chunk of child.stdout) {
    hash.update(chunk);
    received += chunk.length;

    if (received >= expected.length) {
      break;
    }
  }

  if (process.platform === 'linux') {
    const peakKilobytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]);

    expect(peakKilobytes).toBeLessThan(400 * 1024);
  }

  child.stdin.end();
  await once(child, 'exit');

  expect(hash.digest('hex')).toBe(createHash('sha256').update(expected).digest('hex'));
  expect(query(ledger, 'SELECT * FROM calls')).toMatchObject([
    { status: 'ok', result_bytes: expected.length - 1, approximate, result_tokens: expect.any(Number) },
  ]);
});
