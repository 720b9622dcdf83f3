import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { readYamlFile } from '../../input/yaml-file.ts';
import { scratchFolder } from '../support/scratch.ts';

const schema = z.strictObject({ rules: z.array(z.strictObject({ id: z.string(), weight: z.number().optional() })) });
const read = (content) => readYamlFile(join(scratchFolder({ 'file.yaml': content }), 'file.yaml'), schema);
const plain = 'rules:\n  - id: né\n';

test.each([
  ['a BOM and CRLF', `\ufeff${plain.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${plain}`, 'utf16le')],
  ['Windows-1252', Buffer.from(plain, 'latin1')],
  ['document markers', `---\n${plain}---\n`],
])('reads a file with %s', (_, content) => {
  expect(read(content).data).toEqual({ rules: [{ id: 'né' }] });
});

test.each([
  ['rules:\n  - id: a\n    wieght: 1\n', /file\.yaml:3: rules\[0\]\.wieght: unknown key/],
  ['rules:\n  - id: a\n  - weight: 1\n', /file\.yaml:3: rules\[1\]\.id: this key is missing/],
  ['rules:\n  - id: a\n    weight: heavy\n', /file\.yaml:3: rules\[0\]\.weight: .*number.*"heavy"/],
  ['rules: []\nrules: []\n', /file\.yaml:2: Map keys must be unique/],
  ['rules: []\n---\nrules: []\n', /file\.yaml:2: a second document/],
  ['# nothing\n', /file\.yaml: the file is empty/],
])('names the place of the fault in %j', (content, message) => {
  expect(() => read(content)).toThrow(message);
});
