import { type Document, isMap, isNode, isScalar, LineCounter, parseAllDocuments } from 'yaml';
import type { z } from 'zod';
import { BadInput, errorMessage } from './errors.ts';
import { readTextFile } from './text-file.ts';

export type KeyPath = readonly PropertyKey[];

export interface YamlFile<Data> {
  data: Data;
  /** `file:line: key`, to begin a message about one value. */
  locate(path: KeyPath): string;
}

/** Reads one YAML (or JSON) document into typed data, or throws an error that names the file, line and key. */
export function readYamlFile<Schema extends z.ZodType>(path: string, schema: Schema): YamlFile<z.output<Schema>> {
  return parseYamlText(readTextFile(path, 4), path, schema);
}

export function parseYamlText<Schema extends z.ZodType>(
  text: string,
  file: string,
  schema: Schema,
): YamlFile<z.output<Schema>> {
  const lineCounter = new LineCounter();
  const document = parseOnlyDocument(text, file, lineCounter);

  const locate = (path: KeyPath): string => {
    const place = `${file}:${lineCounter.linePos(findOffset(document, path)).line}`;

    return path.length === 0 ? place : `${place}: ${formatKeyPath(path)}`;
  };

  const parsed = schema.safeParse(toPlainData(document, file), { reportInput: true });

  if (parsed.success) {
    return { data: parsed.data, locate };
  }

  throw new BadInput(describeIssues(parsed.error.issues, locate));
}

function parseOnlyDocument(text: string, file: string, lineCounter: LineCounter): Document {
  const documents = parseAllDocuments(text.replace(/\r\n?/g, '\n'), { lineCounter, merge: true, prettyErrors: false });
  const [error] = documents.flatMap((document) => document.errors);

  if (error) {
    throw new BadInput(`${file}:${lineCounter.linePos(error.pos[0]).line}: ${error.message}.`);
  }

  const [first, second] = documents.filter(({ contents }) => !(isScalar(contents) && contents.value === null));

  if (!first) {
    throw new BadInput(`${file}: the file is empty.`);
  }

  if (second) {
    throw new BadInput(`${file}:${lineCounter.linePos(second.range[0]).line}: a second document begins. Keep one.`);
  }

  return first;
}

function toPlainData(document: Document, file: string): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw new BadInput(`${file}: ${errorMessage(error)}.`, { cause: error });
  }
}

function describeIssues(issues: z.core.$ZodIssue[], locate: (path: KeyPath) => string): string {
  // A misspelt key also makes a required one missing; the spelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];

  if (!issue) {
    return `${locate([])}: the file is not valid.`;
  }

  if (issue.code === 'unrecognized_keys') {
    return `${locate([...issue.path, ...issue.keys.slice(0, 1)])}: unknown key. Check its spelling and indentation.`;
  }

  if (issue.code !== 'custom' && issue.input === undefined) {
    return `${locate(issue.path)}: this key is missing.`;
  }

  const isShort = issue.code !== 'custom' && typeof issue.input !== 'object' && String(issue.input).length <= 40;

  return `${locate(issue.path)}: ${issue.message}${isShort ? ` (found ${JSON.stringify(issue.input)})` : ''}.`;
}

/** Where the key at `path` stands, or its nearest ancestor if it is absent. */
function findOffset(document: Document, path: KeyPath): number {
  if (path.length === 0) {
    return document.contents?.range?.[0] ?? 0;
  }

  const parentPath = path.slice(0, -1);
  const parent = document.getIn(parentPath, true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(path.at(-1)))?.key
    : document.getIn(path, true);

  return isNode(node) && node.range ? node.range[0] : findOffset(document, parentPath);
}

function formatKeyPath(path: KeyPath): string {
  const parts = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));

  return parts.join('').replace(/^\./, '');
}
