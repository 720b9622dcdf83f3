import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../../input/json-value.ts';
import type { ConfigDialect } from '../agent-client.ts';
import type { ConfigServer } from '../config/config-file.ts';
import { readLaunch } from '../config/launch.ts';
import type { EntryPlan } from './change-config.ts';
import { withLaunch, withLaunchOf } from './entry-launch.ts';
import { readFlagValues, readProxyLine } from './proxy-line.ts';

/** `original`, the entry in the backup, tells what the proxy's line cannot: whether there was an `args` key, say. */
export function planUnwrap(
  { entry }: ConfigServer,
  dialect: ConfigDialect,
  original: JsonObject | undefined,
): EntryPlan {
  const launch = readLaunch(entry, dialect);
  const line = readProxyLine(launch);

  if (!line) {
    return { outcome: 'unchanged' };
  }

  if (readFlagValues(line.flags, '--header').length > 0) {
    return { outcome: 'skipped', reason: 'its --header would be lost. Unwrap it by hand' };
  }

  const isAsBefore = original && isDeepStrictEqual(readLaunch(original, dialect), line.server);

  return {
    outcome: 'unwrapped',
    entry: isAsBefore ? withLaunchOf(entry, original, dialect) : withLaunch(entry, line.server, dialect),
  };
}
