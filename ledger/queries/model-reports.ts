import { isOfRun, type RequestSplit, type TokenUsage, type UsageSource } from '../model-calls.ts';
import type { Ledger } from '../open.ts';

/** One source's account of one response. */
export interface ModelReport extends TokenUsage {
  id: string;
  /** The better report of the same response, if there is one. */
  duplicate_of: string | null;
  source: UsageSource;
  run_id: string | null;
  agent_session: string | null;
  response_id: string | null;
  model: string | null;
  started_at: string | null;
  ended_at: string | null;
  split: RequestSplit | null;
}

/** Oldest first. */
export function readModelReports(ledger: Ledger, column: 'run_id' | 'agent_session', id: string): ModelReport[] {
  return ledger
    .prepare<object, Omit<ModelReport, 'split'> & { split: string | null }>(
      `SELECT id, duplicate_of, source, run_id, agent_session, response_id, model, started_at, ended_at, input_tokens,
         cached_tokens, cache_write_tokens, output_tokens, reasoning_tokens, split
       FROM model_call_reports WHERE ${column === 'run_id' ? isOfRun : 'agent_session = :id'} ORDER BY started_at, seq`,
    )
    .all({ id })
    .map((report) => ({ ...report, split: JSON.parse(report.split ?? 'null') }));
}
