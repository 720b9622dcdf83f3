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
  return readWhere(ledger, column === 'run_id' ? isOfRun : 'agent_session = :id', { id });
}

/** One pass over all reports, which for an experiment's runs is quicker than a query for each. */
export function readReportsOfRuns(ledger: Ledger, runIds: string[]): ModelReport[] {
  return readWhere(ledger, 'run_id IN (SELECT value FROM json_each(:ids))', { ids: JSON.stringify(runIds) });
}

function readWhere(ledger: Ledger, condition: string, parameters: object): ModelReport[] {
  return ledger
    .prepare<object, Omit<ModelReport, 'split'> & { split: string | null }>(
      `SELECT id, duplicate_of, source, run_id, agent_session, response_id, model, started_at, ended_at, input_tokens,
         cached_tokens, cache_write_tokens, output_tokens, reasoning_tokens, split
       FROM model_call_reports WHERE ${condition} ORDER BY started_at, seq`,
    )
    .all(parameters)
    .map((report) => ({ ...report, split: JSON.parse(report.split ?? 'null') }));
}
