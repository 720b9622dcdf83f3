import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readCodexTranscript } from '../../../harness/agents/codex.ts';
import { readGooseTranscript } from '../../../harness/agents/goose.ts';
import { agents } from '../../../harness/agents/known-agents.ts';
import { cleanEnvironment, scratchFolder } from '../../support/scratch.ts';
import { scriptedModel } from '../../support/scripted-model.ts';

function createTask(fields) {
  const home = scratchFolder();
  const model = { name: '', origin: '' };
  const signal = new AbortController().signal;

  return {
    prompt: 'Do "it" $(now).',
    home,
    workspace: home,
    env: cleanEnvironment(home),
    config: {},
    model,
    signal,
    ...fields,
  };
}

test('a command gets its prompt three ways, as text, and nothing of our environment', async () => {
  vi.stubEnv('PRIVATE', 'leaked');

  const script = 'cat; echo; echo "$1"; echo "$MCPMETER_PROMPT$PRIVATE"';
  const { transcript } = await agents.command.run(createTask({ command: ['sh', '-c', script, 'sh', '{{prompt}}'] }));

  expect(transcript).toEqual([{ type: 'message', text: Array(3).fill('Do "it" $(now).').join('\n') }]);
});

test('a command that fails says so, and one that is missing is named', async () => {
  const failed = await agents.command.run(createTask({ command: ['sh', '-c', 'echo no key >&2; exit 4'] }));

  expect(failed.problem).toBe('sh exited with 4. no key');
  await expect(agents.command.run(createTask({ command: ['no-such-agent'] }))).rejects.toThrow(
    'Cannot start no-such-agent',
  );
});

test('an agent that is cut off keeps what it said, and its children end', async () => {
  const stop = new AbortController();
  const child = 'trap "echo ended > mark; exit" TERM; touch started; while :; do sleep 0.1; done';
  const task = createTask({ command: ['sh', '-c', `echo so far; sh -c '${child}' & wait`], signal: stop.signal });
  const running = agents.command.run(task);

  await vi.waitUntil(() => existsSync(join(task.home, 'started')), { timeout: 30_000 });
  stop.abort();

  expect((await running).transcript).toEqual([{ type: 'message', text: 'so far' }]);
  expect(readFileSync(join(task.home, 'mark'), 'utf8')).toBe('ended\n');
});

test('the built-in agent tells the model of failed and unknown calls, and goes on', async () => {
  const model = await scriptedModel([{ shell: 'echo out; echo err >&2; exit 3' }, { tool: 'fly' }, { text: 'No.' }]);
  const task = createTask({ model: { name: 'a', origin: model.url }, config: { temperature: 0 } });

  expect(await agents.builtin.run(task)).toMatchObject({
    transcript: [
      { tool: 'shell', result: 'out\nerr\nsh exited with 3.', is_error: true },
      { tool: 'fly', is_error: true },
      { type: 'message', text: 'No.' },
    ],
  });
  expect(model.requests[0].body).toMatchObject({ model: 'a', temperature: 0 });
});

test("goose's streamed text is joined, and a call that was cut off has no result", () => {
  const toolCall = { value: { name: 'k8s__pods_list', arguments: {} } };
  const blocks = [
    { type: 'text', text: 'Let me ' },
    { type: 'text', text: 'look.' },
    { type: 'toolRequest', id: 'a', toolCall },
  ];

  expect(readGooseTranscript(blocks.map((block) => ({ message: { content: [block] } })))).toEqual([
    { type: 'message', text: 'Let me look.' },
    { type: 'tool', tool: 'pods_list', arguments: {}, result: null, is_error: false },
  ]);
});

test("Codex's items count once, by their last state", () => {
  const item = { id: 'a', type: 'command_execution', command: 'ls', aggregated_output: '', status: 'in_progress' };
  const events = [{ item }, { type: 'turn.started' }, { item: { ...item, aggregated_output: 'no', status: 'failed' } }];

  expect(readCodexTranscript(events)).toMatchObject([{ tool: 'shell', result: 'no', is_error: true }]);
});
