import { createParser } from 'eventsource-parser';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createEventReader } from '../../../transport/http/events.ts';

const value = fc.tuple(fc.constantFrom('é', ' x', '日本:'), fc.constantFrom(0, 1, 249, 250, 251, 5000));
const line = fc
  .tuple(fc.constantFrom('data: ', 'data:', ': '), value)
  .map(([field, [text, n]]) => field + text.repeat(n));
const blocks = fc.array(fc.array(fc.oneof(line, fc.constantFrom('id: 7', 'event: other')), { maxLength: 3 }));

test('long lines are set aside without changing what any stream says', () => {
  fc.assert(
    fc.property(blocks, fc.constantFrom('\n', '\r\n', '\r'), fc.integer({ min: 50, max: 9000 }), (lines, end, size) => {
      const text = lines.map((block) => block.join(end) + end + end).join('');
      const bytes = Buffer.from(text);
      const expected = [];
      const found = [];
      const feed = createEventReader(({ data, type, id }) =>
        found.push([String(Buffer.concat(data.pieces)), type, id]),
      );

      createParser({ onEvent: ({ data, event, id }) => expected.push([data, event, id]) }).feed(`${text}\n`);

      for (let start = 0; start < bytes.length; start += size) {
        feed(bytes.subarray(start, start + size));
      }

      expect(found.filter(([data]) => data)).toEqual(expected.filter(([data]) => data));
    }),
  );
});

test('an id is seen even without data', () => {
  const ids = [];

  createEventReader(({ id }) => ids.push(id))(Buffer.from('id: 1\r\n\r\n: id: 2\n\nid: 3\ndata:\n\n'));

  expect(ids).toEqual(['1', '3']);
});
