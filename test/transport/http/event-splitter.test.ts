import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventSplitter } from '../../../transport/http/event-splitter.ts';

const blocks = fc.array(fc.array(fc.constantFrom('data: é', ': note', 'id: 1', 'x'), { minLength: 1 }));

test('a stream is cut at its blank lines and loses no byte, whatever its line ends and chunks', () => {
  fc.assert(
    fc.property(blocks, fc.constantFrom('\n', '\r\n', '\r'), fc.integer({ min: 1, max: 40 }), (lines, end, size) => {
      const bytes = Buffer.from(`${lines.map((block) => block.join(end) + end + end).join('')}data: unfinished`);
      const splitter = new EventSplitter();
      const found = [];

      for (let start = 0; start < bytes.length; start += size) {
        found.push(...splitter.push(bytes.subarray(start, start + size)));
      }

      expect(found.map((pieces) => Buffer.concat(pieces).toString().trim().split(end))).toEqual(lines);
      expect(Buffer.concat([...found.flat(), ...splitter.takeRest()])).toEqual(bytes);
    }),
  );
});
