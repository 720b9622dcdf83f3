import { expect, test } from 'vitest';
import { findMistakes } from '../../../analysis/crds/mistakes.ts';
import { crd, define } from './definitions.ts';

const definitions = define(
  crd('Lamp', {
    properties: {
      watts: {
        type: 'integer',
        'x-kubernetes-validations': [{ rule: 'self > 0', message: 'too dim' }, { rule: 'self < 99' }],
      },
      bulbs: { type: 'array', items: { type: 'object', properties: { colour: { type: 'string' } } } },
      extras: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    },
  }),
  crd('Torch'),
);

const kind = 'Lamp.example.com';

const run = ({ scenario = 'light', arm = 'unhinted', calls = [], ...rest }) => ({
  scenario,
  task: { expected_kind: 'Lamp' },
  provenance: { arm },
  stages: [{ transcript: calls.map((call) => ({ type: 'tool', arguments: {}, result: null, ...call })) }],
  actions: [],
  requests: [],
  ...rest,
});

const write = (request) => ({
  verb: 'patch',
  uri: '/apis/example.com/v1/lamps/desk',
  api_group: 'example.com',
  resource: 'lamps',
  message: null,
  ...request,
});

test('counts each run once for a kind that it wrote and was not asked for', () => {
  const torch = { verb: 'create', resource: 'torchs', api_group: 'example.com', dry_run: false };

  const runs = [
    run({ actions: [torch, torch] }),
    run({ scenario: 'dark', actions: [{ ...torch, verb: 'delete', api_group: null }] }),
    run({
      actions: [
        { ...torch, verb: 'list' },
        { ...torch, dry_run: true },
        { ...torch, api_group: 'other.io' },
      ],
    }),
  ];

  expect(findMistakes(runs, definitions).kinds_confused).toEqual([
    { asked: kind, written: 'Torch.example.com', runs: 2, scenarios: ['dark', 'light'] },
  ]);
});

test.each([
  [
    { requests: [write({ body: { metadata: { name: 'desk' }, spec: { volts: 3, extras: { a: 1 }, gone: null } } })] },
    'spec.volts',
  ],
  [{ requests: [write({ body: [{ op: 'add', path: '/spec/bulbs/-', value: { hue: 1 } }] })] }, 'spec.bulbs[].hue'],
  [{ requests: [write({ message: 'strict decoding error: unknown field "spec.bulbs[0].hue"' })] }, 'spec.bulbs[].hue'],
  [
    {
      requests: [write({ message: 'failed to create typed patch object: .spec.volts: field not declared in schema' })],
    },
    'spec.volts',
  ],
  [
    { calls: [{ arguments: { resource: 'apiVersion: example.com/v1\nkind: Lamp\nspec: {toString: 1}' } }] },
    'spec.toString',
  ],
])('finds an invented field (%#)', (evidence, field) => {
  expect(findMistakes([run(evidence)], definitions).fields_invented).toEqual([
    { kind, field, runs: 1, scenarios: ['light'] },
  ]);
});

test('finds the rules that refused a write, in the audit log or in what the agent was told', () => {
  const message = `${kind} "desk" is invalid: [spec.watts: Invalid value: 0: too dim, spec.bulbs[1].colour: Required value]`;
  const result = 'The Lamp "desk" is invalid: spec.watts: Invalid value: 100: failed rule: self < 99';
  const runs = [run({ requests: [write({ message })], calls: [{ result: message }] }), run({ calls: [{ result }] })];

  expect(findMistakes(runs, definitions).rules_tripped.map(({ rule, runs }) => [rule, runs])).toEqual([
    ['spec.watts: too dim', 1],
    ['spec.bulbs[].colour: Required value', 1],
    ['spec.watts: failed rule: self < 99', 1],
  ]);
});

test('takes a schema for read only if the agent was shown it', () => {
  const runs = [
    run({ arm: 'hinted', calls: [{ result: 'name: lamps.example.com\nopenAPIV3Schema:' }] }),
    run({ arm: 'hinted', calls: [{ result: 'GROUP: example.com\nKIND:  Lamp\nFIELDS:' }] }),
    run({ calls: [{ result: 'NAME\nlamps.example.com' }, { result: 'name: torchs.example.com\nopenAPIV3Schema:' }] }),
  ];

  expect(findMistakes(runs, definitions).schema_reads).toEqual([
    { kind, arm: 'hinted', runs: 2, read_schema: 2 },
    { kind, arm: 'unhinted', runs: 1, read_schema: 0 },
  ]);
});
