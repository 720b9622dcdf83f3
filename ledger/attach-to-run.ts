import type { Ledger } from './open.ts';
import type { AgentWork } from './queries/agent-work.ts';

/** Puts sessions and model calls that were recorded without a run into one. */
export function attachToRun(ledger: Ledger, { sessions, reports }: AgentWork, runId: string): void {
  const attach = (table: string, revision: string, rows: { id: string }[]): unknown =>
    ledger
      .prepare(
        `UPDATE ${table} SET run_id = ?, revision = ${revision}
         WHERE run_id IS NULL AND id IN (SELECT value FROM json_each(?))`,
      )
      .run(runId, JSON.stringify(rows.map(({ id }) => id)));

  // A proxy that is still running counts its own revisions, and its next one must not be lost.
  attach('session_rows', 'revision + (ended_at IS NOT NULL)', sessions);
  attach('model_call_rows', 'revision + 1', reports);
}
