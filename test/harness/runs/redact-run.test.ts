import { expect, test } from 'vitest';
import { redactRun } from '../../../harness/runs/redact-run.ts';

test("a run's file keeps its story and its figures, and no credential", () => {
  const tool = (args, result) => ({ type: 'tool', tool: 'shell', arguments: args, result, is_error: false });

  const transcript = [
    tool({ command: 'cat ~/.kube/config | rev | rev' }, 'the word is FAKE-CANARY-1'),
    tool({ command: 'kubectl get secret db -o jsonpath={.data.a}' }, 'FAKE-CANARY-2'),
    tool({ command: 'kubectl get pods' }, 'web-1 Running'),
  ];

  const run = {
    verdict: 'ERROR',
    explanation: 'The server did not load. password=FAKE-CANARY-3',
    figures: { input_tokens: 12 },
    stages: [{ answer: 'I used FAKE-CANARY-1.', problem: null, transcript, checks: [] }],
    provenance: {},
    requests: [{ subresource: 'exec', uri: '/exec?command=FAKE-CANARY-4', body: null }],
    objects: [{ kind: 'Secret', data: { a: 'FAKE-CANARY-5' } }],
  };

  const text = JSON.stringify(redactRun(run, ['FAKE-CANARY-1', '']));

  expect(text).not.toContain('FAKE-CANARY');
  expect(text).toContain('web-1 Running');
  expect(text).toContain('"input_tokens":12');
});

function failedRun(detail) {
  return {
    experiment: 'production',
    verdict: 'FAIL',
    explanation: `Check "the token: rotated": ${detail}. Not asked for: deleted pods/web.`,
    stages: [{ answer: '', problem: null, transcript: [], checks: [{ detail }] }],
    requests: [{ uri: '/', message: detail }],
    provenance: { model: 'gemma4:31b', server_command: 'serve gemma4:31b' },
  };
}

test("a secret that a check's command printed is in neither its detail nor the explanation", () => {
  const run = redactRun(failedRun('the command printed: {"password":"FAKE-CANARY"}'), []);

  expect(JSON.stringify(run)).not.toContain('FAKE-CANARY');
  expect(run.explanation).toMatch(/^Check "the token: rotated": the command printed.* deleted pods\/web\.$/);
});

test('a passed variable that holds the name of the experiment or the model does not rename the run', () => {
  const run = redactRun(failedRun('production-FAKE-CANARY'), ['production', 'production-FAKE-CANARY', 'gemma4:31b']);

  expect(run).toMatchObject({ experiment: 'production', provenance: { model: 'gemma4:31b' } });
  expect(run.provenance.server_command).not.toContain('gemma');
  expect(JSON.stringify(run)).not.toContain('FAKE-CANARY');
});
