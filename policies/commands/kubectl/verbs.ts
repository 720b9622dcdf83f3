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
  /** The flags beside `--dry-run` with which this verb changes nothing. */
  harmlessWith?: ('local' | 'list')[];
  /** The HTTP method that it sends to a path given with `--raw`. */
  rawMethod?: string;
}

/** Every verb of kubectl that may reach the cluster, with its sub-verb if it has one. */
export const verbs = new Map<string, Verb>(
  Object.entries({
    annotate: { read: changePairs, harmlessWith: ['local', 'list'] },
    'api-resources': { read: askServer },
    'api-versions': { read: askServer },
    apply: { read: apply },
    'apply edit-last-applied': { read: sendToEach('patch') },
    'apply set-last-applied': { read: sendToEach('patch') },
    'apply view-last-applied': { read },
    attach: { read: connectToPod('attach') },
    'auth can-i': { read: askServer },
    'auth reconcile': { read: sendToEach('update') },
    'auth whoami': { read: askServer },
    autoscale: { read: createBeside('hpa') },
    'certificate approve': { read: decideCertificate },
    'certificate deny': { read: decideCertificate },
    'cluster-info': { read: askServer },
    cordon: { read: cordon },
    cp: { read: copyFiles },
    create: { read: create, rawMethod: 'POST' },
    debug: { read: debug },
    delete: { read: remove, rawMethod: 'DELETE' },
    describe: { read },
    diff: { read },
    drain: { read: drain },
    edit: { read: sendToEach('patch') },
    events: { read: listEvents },
    exec: { read: connectToPod('exec') },
    explain: { read: askServer },
    expose: { read: createBeside('services') },
    get: { read, rawMethod: 'GET' },
    label: { read: changePairs, harmlessWith: ['local', 'list'] },
    logs: { read: connectToPod('log') },
    patch: { read: patch, harmlessWith: ['local'] },
    'port-forward': { read: connectToPod('portforward') },
    proxy: { read: openProxy },
    replace: { read: replace, rawMethod: 'PUT' },
    'rollout history': { read },
    'rollout pause': { read: sendToEach('patch') },
    'rollout restart': { read: sendToEach('patch') },
    'rollout resume': { read: sendToEach('patch') },
    'rollout status': { read },
    'rollout undo': { read: sendToEach('patch') },
    run: { read: runPod },
    scale: { read: sendToEach('patch', 'scale') },
    'set env': { read: changePairs, harmlessWith: ['local', 'list'] },
    'set image': { read: changePairs, harmlessWith: ['local'] },
    'set resources': { read: sendToEach('patch'), harmlessWith: ['local'] },
    'set sa': { read: changeToLast, harmlessWith: ['local'] },
    'set selector': { read: changeToLast, harmlessWith: ['local'] },
    'set serviceaccount': { read: changeToLast, harmlessWith: ['local'] },
    'set subject': { read: sendToEach('patch'), harmlessWith: ['local'] },
    taint: { read: changePairs },
    top: { read },
    uncordon: { read: cordon },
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
