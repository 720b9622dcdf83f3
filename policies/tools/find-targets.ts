import { asString, isObject } from '../../input/json-value.ts';
import { type ObjectReference, readManifest, readPatchTraits, untoldObject } from '../kubernetes/manifest.ts';
import {
  findKnownResource,
  type Resource,
  resolveKind,
  resolveResource,
  resolveResources,
  untoldResource,
} from '../kubernetes/resources.ts';
import type { Roles } from './argument-roles.ts';
import type { NameMeaning } from './describe-name.ts';

const pods = resolveResource('pods');
const nodes = resolveResource('nodes');

/** Whether the arguments or the name of a tool without a profile are about a cluster. */
export function looksLikeKubernetes(name: NameMeaning, roles: Roles): boolean {
  const kind = findKind(roles);

  return (
    name.isKubernetes ||
    (roles.namespace ?? roles.allNamespaces ?? roles.pod) !== undefined ||
    (roles.node !== undefined && name.resource === nodes) ||
    (kind !== undefined && (roles.apiVersion !== undefined || findKnownResource(kind.toLowerCase()) !== undefined))
  );
}

/** The objects of a manifest among the arguments, if there is one. */
export function findManifestObjects(name: NameMeaning, roles: Roles): ObjectReference[] | undefined {
  // What is written to a file is not applied.
  const document = roles.file === undefined ? roles.document : undefined;
  const manifest = [roles.manifest, roles.resource, document].find(looksLikeManifest);

  if (manifest !== undefined) {
    return readManifest(manifest);
  }

  if (roles.manifest === undefined || !looksLikeKubernetes(name, roles)) {
    return undefined;
  }

  const kind = findKind(roles);

  return readManifest(kind && isObject(roles.manifest) ? { ...roles.manifest, kind } : roles.manifest);
}

/** The objects that typed arguments name. */
export function findNamedObjects(name: NameMeaning, roles: Roles, given: Resource | undefined): ObjectReference[] {
  if (given === undefined && name.program === 'helm') {
    return [{ resource: untoldResource, name: null }];
  }

  if (given === undefined && roles.file !== undefined && (roles.name ?? roles.pod) === undefined) {
    return [untoldObject];
  }

  const body = roles.patch ?? (isObject(roles.document) ? roles.document : undefined);
  const traits = body === undefined ? undefined : readPatchTraits(body);

  return (given ? [given] : findResources(name, roles)).flatMap((resource) =>
    [findName(resource, roles)].flat().map((objectName) => ({ resource, name: asString(objectName) ?? null, traits })),
  );
}

function findResources(name: NameMeaning, roles: Roles): Resource[] {
  const kind = findKind(roles);
  const apiVersion = asString(roles.apiVersion) ?? (typeof roles.group === 'string' ? `${roles.group}/` : undefined);

  if (name.resource && (kind === undefined || name.resource.plural !== 'namespaces')) {
    return [name.resource];
  }

  if (kind !== undefined) {
    const isList = kind.length <= 200 && (kind === 'all' || /\w,\w/.test(kind));

    return isList ? resolveResources(kind) : [resolveKind(kind, apiVersion)];
  }

  if (roles.pod !== undefined) {
    return [pods];
  }

  return [roles.node === undefined ? untoldResource : nodes];
}

function findKind({ kind, resource }: Roles): string | undefined {
  return asString(kind ?? resource);
}

function findName(resource: Resource, roles: Roles): unknown {
  const own = { pods: roles.pod, nodes: roles.node, namespaces: roles.name ?? roles.namespace };
  const { plural } = resource;
  const name =
    (plural === 'pods' || plural === 'nodes' || plural === 'namespaces' ? own[plural] : undefined) ?? roles.name;

  return Array.isArray(name) && name.length === 0 ? undefined : name;
}

function looksLikeManifest(value: unknown): boolean {
  if (typeof value === 'string') {
    return value.includes('apiVersion') && value.includes('kind');
  }

  const [first] = [value].flat();

  return isObject(first) && 'apiVersion' in first && 'kind' in first;
}
