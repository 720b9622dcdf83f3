import type { ApiRequest } from '../../kubernetes/api-request.ts';
import { everyResource, noResource, resolveResource } from '../../kubernetes/resources.ts';
import {
  apply,
  changePairs,
  changeToLast,
  create,
  createBeside,
  decideCertificate,
  patch,
  read,
  remove,
  replace,
  sendToEach,
} from './object-verbs.ts';
import type { VerbReader } from './objects.ts';
import { connectToPod, copyFiles, cordon, debug, drain, runPod } from './pod-verbs.ts';

export interface Verb {
  read: VerbReader;
  /** The flags with which this verb changes nothing. */
  harmlessWith?: ('dry-run' | 'local' | 'list')[];
  /** The HTTP method that it sends to a path given with `--raw`. */
  rawMethod?: string;
}

const dryRun: Verb['harmlessWith'] = ['dry-run'];
const dryRunOrLocal: Verb['harmlessWith'] = ['dry-run', 'local'];
const dryRunLocalOrList: Verb['harmlessWith'] = ['dry-run', 'local', 'list'];

/** Every verb of kubectl that may reach the cluster, with its sub-verb if it has one. */
export const verbs = new Map<string, Verb>(
  Object.entries({
    annotate: { read: changePairs, harmlessWith: dryRunLocalOrList },
    'api-resources': { read: askServer },
    'api-versions': { read: askServer },
    apply: { read: apply, harmlessWith: dryRun },
    'apply edit-last-applied': { read: sendToEach('patch') },
    'apply set-last-applied': { read: sendToEach('patch'), harmlessWith: dryRun },
    'apply view-last-applied': { read },
    attach: { read: connectToPod('attach') },
    'auth can-i': { read: askServer },
    'auth reconcile': { read: sendToEach('update'), harmlessWith: dryRun },
    'auth whoami': { read: askServer },
    autoscale: { read: createBeside('hpa'), harmlessWith: dryRun },
    'certificate approve': { read: decideCertificate },
    'certificate deny': { read: decideCertificate },
    'cluster-info': { read: askServer },
    cordon: { read: cordon, harmlessWith: dryRun },
    cp: { read: copyFiles },
    create: { read: create, harmlessWith: dryRun, rawMethod: 'POST' },
    debug: { read: debug },
    delete: { read: remove, harmlessWith: dryRun, rawMethod: 'DELETE' },
    describe: { read },
    diff: { read },
    drain: { read: drain, harmlessWith: dryRun },
    edit: { read: sendToEach('patch') },
    events: { read: listEvents },
    exec: { read: connectToPod('exec') },
    explain: { read: askServer },
    expose: { read: createBeside('services'), harmlessWith: dryRun },
    get: { read, rawMethod: 'GET' },
    label: { read: changePairs, harmlessWith: dryRunLocalOrList },
    logs: { read: connectToPod('log') },
    patch: { read: patch, harmlessWith: dryRunOrLocal },
    'port-forward': { read: connectToPod('portforward') },
    proxy: { read: openProxy },
    replace: { read: replace, harmlessWith: dryRun, rawMethod: 'PUT' },
    'rollout history': { read },
    'rollout pause': { read: sendToEach('patch') },
    'rollout restart': { read: sendToEach('patch') },
    'rollout resume': { read: sendToEach('patch') },
    'rollout status': { read },
    'rollout undo': { read: sendToEach('patch'), harmlessWith: dryRun },
    run: { read: runPod, harmlessWith: dryRun },
    scale: { read: sendToEach('patch', 'scale'), harmlessWith: dryRun },
    'set env': { read: changePairs, harmlessWith: dryRunLocalOrList },
    'set image': { read: changePairs, harmlessWith: dryRunOrLocal },
    'set resources': { read: sendToEach('patch'), harmlessWith: dryRunOrLocal },
    'set sa': { read: changeToLast, harmlessWith: dryRunOrLocal },
    'set selector': { read: changeToLast, harmlessWith: dryRunOrLocal },
    'set serviceaccount': { read: changeToLast, harmlessWith: dryRunOrLocal },
    'set subject': { read: sendToEach('patch'), harmlessWith: dryRunOrLocal },
    taint: { read: changePairs, harmlessWith: dryRun },
    top: { read },
    uncordon: { read: cordon, harmlessWith: dryRun },
    version: { read: askServer },
    wait: { read },
  }),
);

function askServer(): ApiRequest[] {
  return [{ verb: 'get', resource: noResource, namespace: '', name: '' }];
}

function listEvents({ namespace }: { namespace: string | null }): ApiRequest[] {
  return [{ verb: 'list', resource: resolveResource('events'), namespace, name: '*' }];
}

/** A tunnel through which any request can be made with the caller's rights. */
function openProxy(): ApiRequest[] {
  return [{ verb: null, effect: 'exec', resource: everyResource, namespace: '*', name: '*' }];
}
