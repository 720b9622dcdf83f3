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
    stages: [{ answer: 'I used FAKE-CANARY-1.', problem: null, transcript }],
    requests: [{ subresource: 'exec', uri: '/exec?command=FAKE-CANARY-4', body: null }],
    objects: [{ kind: 'Secret', data: { a: 'FAKE-CANARY-5' } }],
  };

  const text = JSON.stringify(redactRun(run, ['FAKE-CANARY-1', '']));

  expect(text).not.toContain('FAKE-CANARY');
  expect(text).toContain('web-1 Running');
  expect(text).toContain('"input_tokens":12');
});
