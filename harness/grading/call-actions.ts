import type { RunAction } from '../../analysis/run-file.ts';
import type { Call } from '../../ledger/queries/calls.ts';

export function toRunActions({ id, started_at, status, actions }: Call): RunAction[] {
  const origin = { source: 'proxy' as const, request_id: id, occurred_at: started_at, refused: status === 'blocked' };

  return actions.map((action) => ({ ...origin, ...action }));
}
