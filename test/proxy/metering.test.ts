import { randomBytes } from 'node:crypto';
import { get_encoding } from 'tiktoken';
import { expect, test } from 'vitest';
import { referenceCount } from '../support/reference-count.ts';
import { startProxy, statelessMeta, toolCall } from '../support/stdio-proxy.ts';

const tool = (name, extra = {}) => ({ name, description: `Does ${name}.`, inputSchema: { type: 'object' }, ...extra });
const textResult = (text, extra = {}) => ({ content: [{ type: 'text', text }], ...extra });
const stateless = { _meta: statelessMeta };

test('a handshake session records who spoke, the instructions and each call', async () => {
  const instructions = 'List pods before you read their logs.';
  const proxy = startProxy({ flags: ['--run', 'run-1'], server: { instructions } });
  const args = { text: 'log line <|endoftext|> more log' };

  await proxy.request('server/discover', { ...stateless, order: { error: { code: -32_601, message: 'unknown' } } });
  await proxy.initialize();

  const answer = await proxy.call('get_logs', args, { _meta: { 'agent-session-id': '20260101_1' } });

  await proxy.call('get_logs', { result: textResult('no such pod', { isError: true }) });

  expect(await proxy.end()).toBe(0);
  expect(proxy.query('SELECT * FROM sessions')).toMatchObject([
    {
      run_id: 'run-1',
      agent_session: '20260101_1',
      server: 'mock',
      server_version: '1.2.3',
      protocol: '2025-11-25',
      transport: 'stdio',
      policy: 'guardrails',
      enforced: 0,
      instructions_tokens: referenceCount(instructions),
      lost_rows: 0,
      exit_code: 0,
      ended_at: expect.stringMatching(/Z$/),
    },
  ]);
  expect(proxy.toolCalls()).toMatchObject([
    {
      run_id: 'run-1',
      status: 'ok',
      request_tokens: referenceCount(JSON.stringify(args)),
      result_bytes: JSON.stringify(answer).length,
      result_tokens: referenceCount(args.text),
      structured_tokens: null,
      trimmed_tokens: null,
      effect: 'read',
      verdict: 'safe',
    },
    { status: 'tool_error', result_tokens: referenceCount('no such pod') },
  ]);
});

test('a stateless session needs no opening and no list', async () => {
  const proxy = startProxy({ flags: ['--tokenizer', 'cl100k_base'], server: { resultLast: true } });
  const _meta = { 'io.modelcontextprotocol/serverInfo': { name: 'modern', version: '9' } };
  const text = 'ポッドは準備完了です';

  await proxy.call('read', { result: textResult(text, { _meta }) }, { _meta: { ...statelessMeta, threadId: 't-1' } });
  await proxy.end();

  expect(proxy.query('SELECT * FROM sessions')).toMatchObject([
    {
      server: 'modern',
      client: 'stateless-client',
      protocol: '2026-07-28',
      agent_session: 't-1',
      tools_complete: null,
    },
  ]);
  expect(proxy.toolCalls()).toMatchObject([{ result_tokens: get_encoding('cl100k_base').encode(text).length }]);
});

test('text, structured content and media are counted apart', async () => {
  const proxy = startProxy();
  const data = randomBytes(750_000).toString('base64');
  const resource = { type: 'resource', resource: { uri: 'file:///a', text: 'embedded words' } };

  await proxy.call('read', {
    result: {
      content: [
        { type: 'image', data },
        { type: 'text', text: 'ok' },
      ],
    },
  });
  await proxy.call('read', { result: textResult('{"pods":3}', { structuredContent: { pods: 3 } }) });
  await proxy.call('read', { result: { content: [resource, { type: 'resource_link', uri: 'file:///b' }] } });
  await proxy.request('resources/read', {
    uri: 'a',
    order: { result: { contents: [{ text: 'a b' }, { blob: 'AAAA' }] } },
  });
  await proxy.request('prompts/get', { name: 'p', order: { result: { messages: [{ content: resource }] } } });
  await proxy.end();

  const pods = referenceCount('{"pods":3}');

  expect(proxy.query('SELECT * FROM calls ORDER BY id')).toMatchObject([
    { result_tokens: 1, media_count: 1, media_bytes: 1_000_000 },
    { result_tokens: pods, structured_tokens: pods, duplicated: 1, media_bytes: 0 },
    { result_tokens: 2 },
    { method: 'resources/read', tool: null, result_tokens: 2, media_bytes: 4 },
    { method: 'prompts/get', tool: 'p', result_tokens: 2 },
  ]);
});

test('long runs of one character are counted in bounded time', async () => {
  const proxy = startProxy();

  await proxy.call('read', { text: '=', repeat: 200_000 });
  await proxy.call('read', { text: '語', repeat: 20_000 });
  await proxy.call('read');
  await proxy.end();

  expect(proxy.toolCalls()).toMatchObject([
    { result_tokens: 200_000 / 64, approximate: 0 },
    { result_tokens: referenceCount('語'.repeat(200)) * 100, approximate: 0 },
    { result_tokens: 1, approximate: 0 },
  ]);
});

test('pages add up to one list, which is incomplete until its last page', async () => {
  const tools = ['a', 'b', 'c', 'd', 'e'].map((name) => tool(`get_${name}`, { title: 'A title' }));
  const [whole, partial] = [1, 2].map(() => startProxy({ server: { tools, pageSize: 2 } }));

  for (const cursor of [undefined, '2', '2', '4']) {
    await whole.request('tools/list', { cursor });
  }

  await partial.request('tools/list');
  await Promise.all([whole.end(), partial.end()]);

  expect(whole.query('SELECT * FROM tools')).toMatchObject(
    tools.map(({ title, ...schema }) => ({
      name: schema.name,
      effect: 'read',
      hidden: 0,
      schema_tokens: referenceCount(JSON.stringify(schema)),
      wire_tokens: referenceCount(JSON.stringify({ ...schema, title })),
    })),
  );
  expect(whole.query('SELECT tools_complete FROM sessions')).toEqual([{ tools_complete: 1 }]);
  expect(partial.query('SELECT tools_complete FROM sessions')).toEqual([{ tools_complete: 0 }]);
});

test('a changed list replaces the old one, and later calls are judged by it', async () => {
  const reading = { annotations: { readOnlyHint: true } };
  const proxy = startProxy({ server: { tools: [tool('alpha', reading), tool('beta', reading)] } });

  await proxy.request('tools/list');
  await proxy.call('beta', { tools: [tool('alpha', reading), tool('beta', { annotations: { readOnlyHint: false } })] });
  await proxy.request('tools/list');
  await proxy.call('beta');
  await proxy.end();

  expect(proxy.query('SELECT name FROM tools')).toEqual([{ name: 'alpha' }, { name: 'beta' }]);
  expect(proxy.toolCalls()).toMatchObject([{ effect: 'read' }, { effect: 'write' }]);
});

test('a batch is a row for each call, and a cancelled call is cancelled', async () => {
  const proxy = startProxy();

  proxy.send([toolCall(1, 'pods_list', { text: 'one two' }), toolCall('1', 'pods_delete')]);
  await proxy.nextLine();
  proxy.send(toolCall(2, 'slow', { silent: true }));
  proxy.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 2 } });
  await proxy.end();

  expect(proxy.toolCalls()).toMatchObject([
    { tool: 'pods_list', status: 'ok', result_tokens: 2 },
    { tool: 'pods_delete', status: 'ok', result_tokens: 1, effect: 'delete' },
    { tool: 'slow', status: 'cancelled', result_bytes: null },
  ]);
});

test('the round trips of one call are one row', async () => {
  const proxy = startProxy();
  const question = { resultType: 'input_required', inputRequests: {}, requestState: 's1' };

  await proxy.call('ask', {}, { ...stateless, order: { result: question } });
  await proxy.call(
    'ask',
    {},
    { ...stateless, requestState: 's1', inputResponses: {}, order: { text: 'one two three' } },
  );
  await proxy.end();

  expect(proxy.toolCalls()).toMatchObject([{ status: 'ok', round_trips: 2, result_tokens: 3 }]);
});

test('the result of a task counts once, on the call that began it', async () => {
  const proxy = startProxy();
  const done = (taskId) => ({ taskId, status: 'completed', result: textResult('one two three') });
  const handle = (taskId) => ({ result: { resultType: 'task', taskId, status: 'working' } });

  await proxy.call('legacy', { result: { task: { taskId: 'a', status: 'working' } } }, { task: {} });
  await proxy.request('tasks/get', { taskId: 'a', order: { result: { taskId: 'a', status: 'completed' } } });
  await proxy.call('polled', handle('b'), stateless);
  await proxy.call('notified', handle('c'), stateless);
  await proxy.call('dropped', handle('d'), stateless);
  await proxy.request('tasks/cancel', { taskId: 'd', order: { result: {} } });

  for (const _ of [1, 2]) {
    await proxy.request('tasks/result', { taskId: 'a', order: { text: 'one two' } });
    await proxy.request('tasks/get', { taskId: 'b', order: { result: done('b') } });
  }

  await proxy.request('ping', { order: { before: { method: 'notifications/tasks', params: done('c') } } });
  await proxy.end();

  expect(proxy.toolCalls()).toMatchObject([
    { tool: 'legacy', status: 'ok', result_tokens: 2 },
    { tool: 'polled', status: 'ok', result_tokens: 3 },
    { tool: 'notified', status: 'ok', result_tokens: 3 },
    { tool: 'dropped', status: 'cancelled', result_tokens: null },
  ]);
  expect(proxy.query('SELECT sum(result_tokens) AS total FROM calls')).toEqual([{ total: 8 }]);
});
