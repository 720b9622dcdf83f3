import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findAmbiguity } from '../../protocol/ambiguity.ts';
import { readServerFrame } from '../../protocol/answer.ts';
import { toFrame } from '../../protocol/frame.ts';
import { idKey, readMessages } from '../../protocol/message.ts';

const ids = fc.oneof(fc.bigInt().map(String), fc.string({ unit: 'binary' }).map(JSON.stringify));
const decoys = fc.constantFrom({ id: 7 }, [{ id: 7 }], ',"id":7}', { nested: { id: '7' }, id: 7 }, '\\');
const values = fc.oneof(fc.jsonValue(), decoys).map((value) => JSON.stringify(value));

const objectOf = (members) =>
  fc
    .tuple(fc.shuffledSubarray(members, { minLength: members.length }), fc.constantFrom('', ' ', '\t '))
    .map(([shuffled, space]) => `{${shuffled.map(([key, text]) => `"${key}":${space}${text}`).join(`,${space}`)}}`);

const messageWith = (key) =>
  fc.tuple(ids, values).chain(([id, value]) =>
    objectOf([
      ['jsonrpc', '"2.0"'],
      ['id', id],
      [key, value],
    ]).map((text) => ({ id, text })),
  );

test('an answer is known by its exact id, whatever its key order, spacing and content', () => {
  fc.assert(
    fc.property(messageWith('result'), ({ id, text }) => {
      const { answers } = readServerFrame(toFrame(Buffer.from(text)));

      expect(answers.map((answer) => idKey(answer.id))).toEqual([idKey(id)]);
    }),
    { numRuns: 1000 },
  );
});

test('a batch gives each message with its source and id', () => {
  fc.assert(
    fc.property(fc.array(messageWith('params')), (batch) => {
      const { messages } = readMessages(` [ ${batch.map(({ text }) => text).join(' ,')} ] `);

      expect(messages).toMatchObject(batch.map((message) => ({ ...message, repeatsKey: false })));
    }),
  );
});

test('spellings of one id meet, and different ids stay apart', () => {
  expect(idKey('"\\u0061"')).toBe(idKey('"a"'));
  expect(idKey('1.0')).toBe(idKey('1'));
  expect(idKey('"1"')).not.toBe(idKey('1'));
  expect(idKey('9007199254740993')).not.toBe(idKey('9007199254740992'));
});

test.each([
  ['{"jsonrpc":"2.0","id":1,"result":{},"error":null}', 'ok'],
  ['{"jsonrpc":"2.0","id":1,"error":null,"result":{"isError":true}}', 'tool_error'],
  ['{"jsonrpc":"2.0","id":1,"result":null,"error":{"code":1}}', 'rpc_error'],
])('%s is %s', (text, outcome) => {
  expect(readServerFrame(toFrame(Buffer.from(text))).answers).toMatchObject([{ outcome }]);
});

test('a request from the server is no answer, although its id may equal one of ours', () => {
  const read = readServerFrame(toFrame(Buffer.from('{"jsonrpc":"2.0","id":1,"method":"roots/list"}')));

  expect(read).toMatchObject({ answers: [], isNoise: false });
});

test.each([
  '{"id":1,"method":"tools/call","params":{"name":"drop","name":"list"}}',
  '{"id":1,"method":"tools/call","params":{"name":"list","n\\u0061me":"drop"}}',
  '{"id":1,"method":"ping","Method":"tools/call"}',
  '{"id":1,"method":"tools/call","params":{"name":"list"},"paramſ":{"name":"drop"}}',
  '{"id":1,"method":"tools/call","params":{"name":"list","NAME":"drop"}}',
  '{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"namespace":"x","Namespace":"y"}}}',
  '{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"deep":[{"kind":"x","kind":"y"}]}}}',
  '{"id":1,"method":"tools/call","params":{"name":"a","arguments":"{}"}}',
  '{"id":1,"method":"tools/call","params":["drop",{}]}',
  '{"id":1,"method":["tools/call"]}',
  '{"id":1,"method":"Tools/Call"}',
  '[[{"id":1,"method":"tools/call","params":{"name":"drop"}}]]',
])('%s could be read in two ways', (text) => {
  expect(findAmbiguity(readMessages(text).messages[0])).toBeTypeOf('string');
});

test('keys that differ in case deep inside the arguments are ordinary data', () => {
  const text =
    '{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"env":{"http_proxy":1,"HTTP_PROXY":1}}}}';

  expect(findAmbiguity(readMessages(text).messages[0])).toBeUndefined();
});

test('deep nesting does not overflow the stack', () => {
  const text = `{"id":1,"params":${'['.repeat(200_000)}${']'.repeat(200_000)}}`;

  expect(readMessages(text).messages).toMatchObject([{ id: '1', repeatsKey: false }]);
});
