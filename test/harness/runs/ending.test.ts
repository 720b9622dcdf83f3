import { expect, test } from 'vitest';
import { findEnding } from '../../../harness/runs/ending.ts';
import { watchModel } from '../../../harness/runs/model-watch.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { scriptedModel } from '../../support/scripted-model.ts';

const fine = { answers: 2, reachedTurnLimit: false };

test.for([
  [{ model: fine }, 'finished'],
  [{ model: fine, serverProblem: '' }, 'failed'],
  [{ model: { ...fine, problem: 'HTTP 500' }, isOutOfTime: true }, 'failed'],
  [{ model: { ...fine, problem: 'the request exceeds the available context size' } }, 'cut-off'],
  [{ model: { ...fine, reachedTurnLimit: true }, agentProblem: 'exited with 1' }, 'cut-off'],
  [{ model: fine, isOutOfTime: true, agentProblem: 'exited with SIGTERM' }, 'cut-off'],
  [{ model: { ...fine, answers: 0 }, isOutOfTime: true }, 'failed'],
  [{ model: { ...fine, answers: 0 } }, 'failed'],
  [{ agentProblem: 'exited with 1' }, 'failed'],
])('%j ends as %s', ([signs, ending]) => {
  expect(findEnding(signs, { turns: 2, seconds: 9 }).ending).toBe(ending);
});

async function callModel(statuses, turns) {
  const model = await scriptedModel(() =>
    statuses[model.requests.length - 1] === 200 ? { text: 'a' } : { status: 500 },
  );
  const watch = await watchModel({ url: model.url }, turns, { id: 'run', ledgerPath: `${scratchFolder()}/ledger.db` });
  const body = JSON.stringify({ model: 'a', messages: [] });

  for (const _ of statuses) {
    await (await fetch(`${watch.origin}/v1/chat/completions`, { method: 'POST', body })).text();
  }

  return { ...(await watch.close()), isStopped: watch.signal.aborted, received: model.requests.length };
}

test('a failed call that is retried costs no turn, and the call past the limit never reaches the model', async () => {
  expect(await callModel([500, 200, 200], 2)).toMatchObject({ answers: 2, problem: undefined, isStopped: false });
  expect(await callModel([200, 200, 200], 2)).toMatchObject({ reachedTurnLimit: true, isStopped: true, received: 2 });
});

test('an agent that would retry a dead model for ever is stopped', async () => {
  expect(await callModel(Array(6).fill(500), 99)).toMatchObject({
    isStopped: true,
    problem: expect.stringContaining('500'),
  });
});
