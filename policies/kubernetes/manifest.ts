import type * as Yaml from 'yaml';
import { asObject, asString, isObject, type JsonObject, tryParseJson } from '../../input/json-value.ts';
import type { Trait } from '../action.ts';
import { lazyParser } from '../lazy-parser.ts';
import { isNestedTooDeeply } from '../nesting.ts';
import { type Resource, resolveKind, untoldResource } from './resources.ts';
import { findTraits } from './traits.ts';

/** An object that a call is about. Without a `namespace`, it lies in the one that the call works in. */
export interface ObjectReference {
  resource: Resource;
  name: string | null;
  namespace?: string | null;
  traits?: Trait[];
}

export const untoldObject: ObjectReference = { resource: untoldResource, name: null, namespace: null };

const loadYaml = lazyParser<Pick<typeof Yaml, 'parseDocument'>>('yaml');

const longestYaml = 16 * 1024 * 1024;
const mostAliases = 1000;

/** The objects in YAML, JSON or parsed data, with lists opened. A part that cannot be read is one untold object. */
export function readManifest(manifest: unknown): ObjectReference[] {
  const documents = typeof manifest === 'string' ? parseDocuments(manifest) : [manifest];

  // A Set visits what is added while it is walked, and visits a YAML alias only once.
  const pending = new Set(documents.flat());
  const objects: ObjectReference[] = [];

  for (const document of pending) {
    const object = asObject(document);
    const items = listItems(object);

    for (const item of items) {
      pending.add(item);
    }

    if (document !== null && (items.length === 0 || !String(object.kind).endsWith('List'))) {
      objects.push(referTo(object));
    }
  }

  return objects.length > 0 ? objects : [untoldObject];
}

/** The traits of a patch, given as text or as data. */
export function readPatchTraits(patch: unknown): Trait[] {
  return findTraits(typeof patch === 'string' ? parseDocuments(patch) : patch);
}

function parseDocuments(text: string): unknown[] {
  const json = /^\s*[[{]/.test(text) ? tryParseJson(text) : undefined;

  if (json !== undefined || text.length > longestYaml) {
    return [json];
  }

  return text.split(/^---(?=\s|$)/m).map(parseYaml);
}

function parseYaml(text: string): unknown {
  // The library searches all anchors for each alias, and all keys for each key unless told not to.
  if ((text.match(/[:,[-]\s{0,200}\*[\w-]/g)?.length ?? 0) > mostAliases || isNestedTooDeeply(text)) {
    return undefined;
  }

  try {
    // Kubernetes reads YAML 1.1, in which `yes` is true and `<<` merges.
    const document = loadYaml().parseDocument(text, {
      version: '1.1',
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: 'error',
    });

    return document.errors.length > 0 ? undefined : document.toJS({ maxAliasCount: mostAliases });
  } catch {
    return undefined;
  }
}

/** The items of a typed list, such as a PodList, may leave out their kind. */
function listItems({ items, kind, apiVersion }: JsonObject): unknown[] {
  const itemKind = asString(kind)?.replace(/List$/, '');

  if (!Array.isArray(items)) {
    return [];
  }

  return items.map((item) =>
    isObject(item) && !item.kind && !item.items ? { ...item, kind: itemKind, apiVersion } : item,
  );
}

function referTo(object: JsonObject): ObjectReference {
  const { name, namespace } = asObject(object.metadata);
  const kind = asString(object.kind);

  if (!kind) {
    return { ...untoldObject, traits: findTraits(object) };
  }

  return {
    resource: resolveKind(kind, asString(object.apiVersion)),
    name: asString(name) ?? null,
    namespace: namespace ? (asString(namespace) ?? null) : undefined,
    traits: findTraits(object),
  };
}
