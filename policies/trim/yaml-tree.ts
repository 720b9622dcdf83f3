import type * as Yaml from 'yaml';
import { lazyPackage } from '../lazy-package.ts';
import { type Entry, maxTreeDepth, type SourceNode } from './source-tree.ts';

const loadYaml = lazyPackage<typeof Yaml>('yaml');

/**
 * One tree for each document, or none where the text is not YAML.
 * A document with aliases is left out, as an edit in one place of it would show in another.
 */
export function parseYamlTrees(source: string): SourceNode[] {
  const documents = loadYaml().parseAllDocuments(source, {
    schema: 'failsafe',
    uniqueKeys: false,
    prettyErrors: false,
  });

  if (documents.some(({ errors }) => errors.length > 0)) {
    return [];
  }

  return documents.filter((document) => !hasAlias(document)).map(({ contents }) => convert(contents, 0, 0));
}

function hasAlias(document: Yaml.Document): boolean {
  const { visit } = loadYaml();
  let isFound = false;

  visit(document, {
    Alias(): symbol {
      isFound = true;

      return visit.BREAK;
    },
  });

  return isFound;
}

/** A value that is not written at all, as in `{key}`, lies at `position`. */
function convert(node: Yaml.ParsedNode | null, position: number, depth: number): SourceNode {
  const { isMap, isScalar, isSeq } = loadYaml();
  const [start, end] = node?.range ?? [position, position];

  if (isScalar(node)) {
    return { kind: 'string', start, end, text: String(node.value), entries: [] };
  }

  if (isMap(node) && depth < maxTreeDepth) {
    const entries = node.items.map((pair): Entry => {
      const key = convert(pair.key, start, depth + 1);
      const value = convert(pair.value, key.end, depth + 1);

      return { key: key.text ?? '', start: key.start, end: value.end, value };
    });

    return { kind: 'object', start, end, entries };
  }

  if (isSeq(node) && depth < maxTreeDepth) {
    const entries = node.items.map((item, index): Entry => {
      const value = convert(item, start, depth + 1);

      return { key: String(index), start: value.start, end: value.end, value };
    });

    return { kind: 'array', start, end, entries };
  }

  return { kind: 'other', start, end, entries: [] };
}
