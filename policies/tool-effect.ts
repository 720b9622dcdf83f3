import { asObject } from '../input/json-value.ts';
import { type Effect, moreDangerous, type ToolEffect } from './action.ts';
import { matchesGlob } from './glob.ts';
import type { Profile } from './load-profile.ts';
import { findNamedEffect, splitName } from './tools/tool-name.ts';

interface ToolDefinition {
  name?: unknown;
  inputSchema?: unknown;
  annotations?: unknown;
}

/** What a listed tool does, before any call. */
export function toolEffect({ name, annotations }: ToolDefinition, profile?: Profile): ToolEffect {
  const tool = String(name);
  const rule = profile?.tools.find(({ match }) => match.some((glob) => matchesGlob(glob, tool)));
  const named = findNamedEffect(splitName(tool));
  const { readOnlyHint, destructiveHint } = asObject(annotations);
  const hinted: Effect = readOnlyHint !== true && (readOnlyHint === false || destructiveHint) ? 'write' : 'read';

  if (rule?.effect) {
    return rule.effect;
  }

  return named === undefined && hinted === 'read' && !readOnlyHint ? 'unknown' : moreDangerous(named ?? 'read', hinted);
}
