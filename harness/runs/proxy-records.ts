import { setTimeout as delay } from 'node:timers/promises';
import type { RunAction } from '../../analysis/run-file.ts';
import { readCalls } from '../../ledger/queries/calls.ts';
import { type RunSession, readSessionsOfRun } from '../../ledger/runs.ts';
import { withLedger } from '../../ledger/with-ledger.ts';
import { toRunActions } from '../grading/call-actions.ts';
import type { RunLabel } from '../toolchains/equip.ts';

export interface ProxyRecords {
  sessions: RunSession[];
  toolCalls: number;
  actions: RunAction[];
}

const endingMs = 3000;

/** What the run's proxies recorded. They may outlive their agent by a moment, and are waited for. */
export async function readProxyRecords(run: RunLabel): Promise<ProxyRecords> {
  const deadline = Date.now() + endingMs;

  for (;;) {
    const records = await readOnce(run);

    if (records.sessions.every(({ ended_at }) => ended_at !== null) || Date.now() > deadline) {
      return records;
    }

    await delay(100);
  }
}

function readOnce({ id, ledgerPath }: RunLabel): Promise<ProxyRecords> {
  return withLedger(ledgerPath, (ledger) => {
    const sessions = readSessionsOfRun(ledger, id);
    const calls = readCalls(ledger, { sessionIds: sessions.map((session) => session.id) });
    const actions = calls.flatMap(toRunActions);

    return { sessions, toolCalls: calls.filter(({ method }) => method === 'tools/call').length, actions };
  });
}
