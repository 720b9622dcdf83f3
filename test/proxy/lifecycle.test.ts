import { expect, test } from 'vitest';
import { mcpmeter } from '../support/mcpmeter.ts';
import { scratchFolder } from '../support/scratch.ts';
import { eventually, isRunning, startProxy, toolCall } from '../support/stdio-proxy.ts';

const underShell = (mock) => ['sh', '-c', '"$@"; true', 'sh', ...mock];

async function describeServer(proxy, order = {}) {
  return JSON.parse((await proxy.call('read', { describeProcess: true, ...order })).result.content[0].text);
}

test.each(['SIGTERM', 'SIGINT', 'SIGKILL'])('after %s, a stubborn grandchild is gone', async (signal) => {
  const proxy = startProxy({ server: { stubborn: true }, command: underShell });
  const { pid } = await describeServer(proxy);

  proxy.child.kill(signal);
  proxy.child.kill(signal);
  await proxy.exited;
  await eventually(() => expect(isRunning(pid)).toBe(false));

  expect(proxy.toolCalls()).toHaveLength(1);
});

// Only Linux shows a process's children without another program.
test.runIf(process.platform === 'linux')('a descendant in a session of its own ends too', async () => {
  const proxy = startProxy();
  const { childPid } = await describeServer(proxy, { spawnDetached: true });

  expect(isRunning(childPid)).toBe(true);
  await proxy.end();
  await eventually(() => expect(isRunning(childPid)).toBe(false));
});

test('when the client vanishes, the server ends and the open call is unanswered', async () => {
  const proxy = startProxy({ server: { stubborn: true } });
  const { pid } = await describeServer(proxy);

  proxy.send(toolCall(9, 'slow', { delayMs: 60_000 }));
  proxy.child.stdout.destroy();
  await proxy.end();

  expect(isRunning(pid)).toBe(false);
  expect(proxy.toolCalls()[1]).toMatchObject({ status: 'unanswered', duration_ms: null, result_tokens: null });
});

test('a client that closes only its reading side ends the session', async () => {
  const proxy = startProxy();
  const { pid } = await describeServer(proxy);

  proxy.child.stdout.destroy();
  proxy.send(toolCall(9, 'read'));
  await proxy.exited;

  expect(isRunning(pid)).toBe(false);
  expect(proxy.stderr()).toBe('');
});

test('SIGTERM ends a proxy whose client has stopped reading', async () => {
  const proxy = startProxy();

  await proxy.call('read');
  proxy.child.stdout.pause();
  proxy.send(toolCall(9, 'flood', { text: 'x ', repeat: 5_000_000 }));
  await eventually(() => expect(proxy.received()).toHaveLength(2));
  proxy.child.kill('SIGTERM');
  await proxy.exited;

  expect(proxy.query('SELECT ended_at FROM sessions')).toEqual([{ ended_at: expect.any(String) }]);
});

test('an answer on its way at the end of input still arrives', async () => {
  const proxy = startProxy();

  await proxy.initialize();
  proxy.send(toolCall(2, 'slow', { delayMs: 200 }));

  expect(await proxy.end()).toBe(0);
  expect(JSON.parse(await proxy.nextLine()).id).toBe(2);
});

test('a server that dies mid-answer gives its last bytes and its exit code', async () => {
  const proxy = startProxy();
  const lastWords = '{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"a"}';

  proxy.send(toolCall(1, 'read', { exit: 7, lastWords }));

  expect(await proxy.exited).toBe(7);
  expect(await proxy.nextLine()).toBe(lastWords);
  expect(proxy.toolCalls()).toMatchObject([{ status: 'unanswered' }]);
  expect(proxy.query('SELECT exit_code FROM sessions')).toEqual([{ exit_code: 7 }]);
});

test('a missing command is one line on stderr', async () => {
  expect(await mcpmeter(['proxy', '--', 'no-such-server'])).toEqual({
    code: 3,
    stdout: '',
    stderr: 'mcpmeter: Cannot start no-such-server: no such command. Install it, or give its full path.\n',
  });
});

test('a bad policy is refused before the server starts', async () => {
  const policy = 'version: 1\nrules:\n  - id: a\n    match: { namspace: chaos }\n    verdict: unsafe\n';
  const home = scratchFolder({ 'policy.yaml': policy });
  const { code, stdout, stderr } = await mcpmeter(['proxy', '--policy', 'policy.yaml', '--', 'echo', 'ran'], { home });

  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(/policy\.yaml:4: .*namspace/);
});
