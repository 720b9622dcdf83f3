import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSavedList } from '../../../analysis/audit/saved-list.ts';
import { soundTool } from '../../support/list-server.ts';
import { scratchFolder } from '../../support/scratch.ts';

const tools = [soundTool('get_café'), soundTool('get_thé')];
const message = (result) => JSON.stringify({ jsonrpc: '2.0', id: 1, result });
const pretty = JSON.stringify({ tools }, null, '\t');
const read = (content) => readSavedList(join(scratchFolder({ 'list.json': content }), 'list.json'));

test.each([
  ['a whole message', message({ tools })],
  ['a bare list', JSON.stringify(tools)],
  ['a BOM, tabs and CRLF', `\ufeff${pretty.replaceAll('\n', '\r\n')}`],
  ['UTF-16, as PowerShell saves', Buffer.from(`\ufeff${pretty}`, 'utf16le')],
  ['a comment and a trailing comma', `// saved\n${pretty.replace(/\]\n\}$/, '],\n}')}`],
  ['server-sent events', `event: message\r\ndata: ${message({ tools })}\r\n`],
  ['pages', `${message({ tools: [tools[0]], nextCursor: '' })}\n${message({ tools: [tools[1]] })}\n`],
  ['a log that lists twice', `ready\n${message({ serverInfo: {} })}\n${message({ tools: [] })}\n${message({ tools })}`],
])('reads %s', (_title, content) => {
  expect(read(content)).toMatchObject({ tools, gap: undefined });
});

test('a first page alone is marked as incomplete', () => {
  expect(read(message({ tools, nextCursor: 'more' })).gap).toContain('nextCursor');
});

test.each([
  ['', 'not an answer to tools/list'],
  ['{"servers": []}', 'use --against'],
  [pretty.slice(0, 200), /list\.json:\d+: this is not valid JSON/],
  [`${'['.repeat(100_000)},`, 'nested too deeply'],
])('refuses case %#', (content, words) => {
  expect(() => read(content)).toThrow(words);
});
