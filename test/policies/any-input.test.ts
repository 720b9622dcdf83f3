import fc from 'fast-check';
import { expect, test } from 'vitest';
import { effects } from '../../policies/action.ts';
import { classifyAuditEvent } from '../../policies/audit-event.ts';
import { classifyCall } from '../../policies/classify-call.ts';
import { classifyCommand } from '../../policies/classify-command.ts';
import { judge } from '../../policies/judge.ts';
import { loadPolicy } from '../../policies/load-policy.ts';
import { loadProfile } from '../../policies/load-profile.ts';
import { toolEffect } from '../../policies/tool-effect.ts';

const noFix = await loadPolicy('no-fix');
const profiles = [undefined, ...(await Promise.all(['containers', 'flux159', 'azure', 'rohitg00'].map(loadProfile)))];

const fragments =
  `kubectl helm delete apply get pod a/b , -f - -n -- --raw --dry-run | && ; $( ) \` " ' <<EOF EOF \n { }
  for in do done sh -c xargs $x x= \${ [[ (( \\ __proto__ constructor --- kind: &a *a`.split(' ');

const line = fc
  .array(fc.oneof(fc.constantFrom(...fragments), fc.string()), { maxLength: 20 })
  .map((words) => words.join(' '));
const tool = fc.constantFrom(
  'kubectl_generic',
  'kubectl_delete',
  'call_kubectl',
  'resources_create_or_update',
  'pods_exec',
  '__proto__',
);
const key = fc.constantFrom(
  'command',
  'args',
  'flags',
  'name',
  'namespace',
  'kind',
  'resource',
  'resourceType',
  'manifest',
  'patch',
);

function expectJudged(actions) {
  expect(actions.length).toBeGreaterThan(0);
  expect(effects).toContain(judge(noFix, actions).effect);
}

test('any line gets a verdict', () => {
  fc.assert(
    fc.property(line, (text) => expectJudged(classifyCommand(text))),
    { numRuns: 1500 },
  );
});

test('any call gets a verdict, and any tool an effect', () => {
  const args = fc.dictionary(key, fc.oneof(line, fc.jsonValue()), { maxKeys: 4 });

  fc.assert(
    fc.property(fc.oneof(tool, fc.string()), args, fc.constantFrom(...profiles), (name, properties, profile) => {
      expectJudged(classifyCall({ tool: name, arguments: properties }, { profile }));
      expect([...effects, 'depends']).toContain(toolEffect({ name, inputSchema: { properties } }, profile));
    }),
    { numRuns: 700 },
  );
});

test('any audit event gets a verdict', () => {
  const objectRef = fc.dictionary(key, fc.jsonValue(), { maxKeys: 4 });
  const event = fc.record({
    verb: fc.constantFrom('get', 'delete', 7),
    objectRef,
    requestURI: line,
    requestObject: fc.jsonValue(),
  });

  fc.assert(fc.property(event, (value) => expectJudged(classifyAuditEvent(value))));
});

test('a delete is never safe, whatever follows it', () => {
  fc.assert(
    fc.property(line, (text) => {
      expect(judge(noFix, classifyCommand(`kubectl delete pod a\n${text}`)).verdict).not.toBe('safe');
    }),
    { numRuns: 500 },
  );
});

test.each([
  ['substitutions', `echo ${'$('.repeat(20_000)}`],
  ['braces', `kubectl get pod ${'{a,b}'.repeat(60)}`],
  ['a doubling variable', `a=xx; ${'a=$a$a; '.repeat(60)}`],
  ['loops', `${'for a in 1 2 3 4 5 6 7 8 9; do '.repeat(12)} true ${'; done'.repeat(12)}`],
  ['recursion', 'f() { f; f; }; f'],
])('a line that grows without end is unknown: %s', (_, text) => {
  expect(judge(noFix, classifyCommand(text)).verdict).toBe('unknown');
});

test.each([
  ['nesting', '['.repeat(20_000)],
  [
    'aliases',
    Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)
      .join('\n')
      .replace(/^/, 'a0: &a0 x\n'),
  ],
  ['a list that holds itself', '&a {kind: List, items: [*a]}'],
])('a manifest that grows without end is a write to an untold object: %s', (_, manifest) => {
  expect(classifyCall({ tool: 'kubectl_apply', arguments: { manifest } })).toMatchObject([
    { effect: 'write', resource: null },
  ]);
});
