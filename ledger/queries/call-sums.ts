import { firstIdAt } from '../ids.ts';
import type { Ledger } from '../open.ts';

const hourMs = 3_600_000;

const dimensions = {
  day: 'substr(call.hour, 1, 10)',
  session_id: 'call.session_id',
  run_id: 'session.run_id',
  server: 'session.server',
  client: 'session.client',
  tokenizer: 'session.tokenizer',
  measures: 'session.measures',
  method: 'call.method',
  tool: "nullif(call.tool, '')",
  status: 'call.status',
  verdict: "nullif(call.verdict, '')",
  rule: "nullif(call.rule, '')",
};

const sums = [
  'calls',
  'counted_requests',
  'counted_results',
  'request_tokens',
  'text_tokens',
  'structured_tokens',
  'structured_first_tokens',
  'media_bytes',
  'compacted_calls',
  'compacted_tokens',
  'truncated_calls',
  'truncated_tokens',
  'approximate_calls',
] as const;

export type Dimension = keyof typeof dimensions;
export type Sum = (typeof sums)[number];
export type CallSums<Chosen extends Dimension> = Record<Chosen, string | null> & Record<Sum, number>;

const columns = `hour, session_id, method, tool, status, verdict, rule, ${sums.join(', ')}`;

/** Hops through the index from one session to the next, and so also finds sessions whose own row was lost. */
const callingSessions = `
  WITH RECURSIVE hops (id) AS (
    SELECT min(session_id) FROM call_rows
    UNION ALL
    SELECT (SELECT min(session_id) FROM call_rows WHERE session_id > hops.id) FROM hops WHERE id IS NOT NULL
  )
  SELECT id FROM hops`;

/**
 * The calls of a period, with the parameters of `periodParameters`: the hourly totals, and the calls that those lack,
 * which are the ones of the first, partial hour and the unanswered ones.
 */
export const callsOfPeriod = `
  SELECT ${columns} FROM call_totals WHERE hour >= :firstHour AND calls > 0
  UNION ALL
  SELECT ${columns} FROM call_facts WHERE id >= :firstId AND id < :firstHourId
  UNION ALL
  SELECT ${columns} FROM call_facts WHERE id IN (
    SELECT id FROM call_rows INDEXED BY calls_by_session
    WHERE session_id IN (${callingSessions}) AND status = 'unanswered' AND id >= :firstHourId
  )`;

/** Adds up the tool calls, resource reads and prompts that began at `since` or later. */
export function sumCalls<Chosen extends Dimension>(
  ledger: Ledger,
  chosen: readonly Chosen[],
  since: number,
): CallSums<Chosen>[] {
  return ledger
    .prepare<object, CallSums<Chosen>>(
      `SELECT ${chosen.map((name) => `${dimensions[name]} AS ${name}`)}, ${sums.map((name) => `sum(${name}) AS ${name}`)}
       FROM (${callsOfPeriod}) AS call
       LEFT JOIN session_rows AS session ON session.id = call.session_id
       GROUP BY ${chosen.map((_, index) => index + 1)}`,
    )
    .all(periodParameters(since));
}

export function periodParameters(since: number): Record<string, string> {
  const firstHour = Math.ceil(since / hourMs) * hourMs;

  return {
    firstId: firstIdAt(since),
    firstHourId: firstIdAt(firstHour),
    firstHour: new Date(firstHour).toISOString().slice(0, 13),
  };
}
