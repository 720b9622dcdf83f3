import { expect, test } from 'vitest';
import { measureTool } from '../../collectors/tool-list.ts';

const byCharacters = { name: 'characters', count: (text) => ({ tokens: text.length, approximate: false }) };

test('measures the name, description and input schema in that order, and the whole entry apart', () => {
  const tool = { inputSchema: { type: 'object' }, annotations: { readOnlyHint: true }, description: 'né', name: 'a' };
  const schema = '{"name":"a","description":"né","inputSchema":{"type":"object"}}';
  const counted = [];

  const size = measureTool(tool, { count: (text) => counted.push(text) && byCharacters.count(text) });

  expect(counted).toEqual([schema, JSON.stringify(tool)]);
  expect(size).toEqual({
    schema_bytes: schema.length + 1,
    schema_tokens: schema.length,
    wire_tokens: counted[1].length,
  });
});

test.each([[null], [42], [['a']]])('measures the malformed entry %j', (tool) => {
  expect(measureTool(tool, byCharacters)).toMatchObject({ schema_tokens: 2, wire_tokens: JSON.stringify(tool).length });
});
