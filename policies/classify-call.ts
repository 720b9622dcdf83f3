import { asObject, asString } from '../input/json-value.ts';
import { type Action, otherAction } from './action.ts';
import { requestActions } from './kubernetes/api-request.ts';
import { findKnownResource, resolveResource } from './kubernetes/resources.ts';
import type { Profile } from './load-profile.ts';
import { toolEffect } from './tool-effect.ts';
import { splitName } from './tools/tool-name.ts';

export interface ToolCall {
  tool: string;
  arguments?: unknown;
  annotations?: unknown;
}

export interface CallSetting {
  profile?: Profile;
  defaultNamespace?: string | null;
}

/** What a call does. There is always at least one action. */
export function classifyCall(call: ToolCall, { profile, defaultNamespace }: CallSetting = {}): Action[] {
  const listed = toolEffect({ name: call.tool, annotations: call.annotations }, profile);
  const effect = listed === 'depends' ? 'unknown' : listed;
  const args = asObject(call.arguments);
  const kind = asString(args.kind);
  const resource = kind ? resolveResource(kind) : splitName(call.tool).map(findKnownResource).find(Boolean);

  if (!resource) {
    return [otherAction(effect)];
  }

  const namespace = asString(args.namespace) ?? defaultNamespace ?? null;

  return requestActions({ verb: null, effect, resource, namespace, name: asString(args.name) ?? null });
}
