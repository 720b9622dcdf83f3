import { firstIdAt } from '../ids.ts';
import type { Ledger } from '../open.ts';

const hourMs = 3_600_000;

/** The primary key of `call_totals`, in its order. */
const dimensions = [
  'server',
  'client',
  'tokenizer',
  'measures',
  'method',
  'tool',
  'status',
  'verdict',
  'rule',
  'run_id',
  'day',
  'hour',
  'session_id',
] as const;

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

type Dimension = (typeof dimensions)[number];
type Sum = (typeof sums)[number];
export type CallSums<Chosen extends Dimension> = Record<Chosen, string | null> & Record<Sum, number>;

const totals = sums.map((name) => `sum(${name}) AS ${name}`);

/** Hops through the index from one session to the next, and so also finds sessions whose own row was lost. */
const callingSessions = `
  WITH RECURSIVE hops (id) AS (
    SELECT min(session_id) FROM call_rows
    UNION ALL
    SELECT (SELECT min(session_id) FROM call_rows WHERE session_id > hops.id) FROM hops WHERE id IS NOT NULL
  )
  SELECT id FROM hops`;

/** Adds up the tool calls, resource reads and prompts that began at `since` or later, in sessions from an id on. */
export function sumCalls<Chosen extends Dimension>(
  ledger: Ledger,
  chosen: readonly Chosen[],
  since: number,
  firstSessionId = '',
): CallSums<Chosen>[] {
  const parts = callsOfPeriod.map((source) => selectSums(`${source} AND session_id >= :firstSessionId`, chosen));

  return ledger
    .prepare<object, CallSums<Chosen>>(
      `SELECT ${chosen.map((name) => `nullif(call.${name}, 0) AS ${name}`)}, ${totals}
       FROM (${parts.join(' UNION ALL ')}) AS call
       GROUP BY ${chosen.map((name) => `call.${name}`)}`,
    )
    .all({ firstSessionId, ...periodParameters(since) });
}

/**
 * Where the calls of a period are, given `periodParameters`: in the hourly totals, but for those of the first, partial
 * hour and the unanswered ones.
 */
export const callsOfPeriod = [
  'call_totals WHERE hour >= :firstHour AND calls > 0',
  'call_facts WHERE id >= :firstId AND id < :firstHourId',
  `call_facts WHERE id IN (
    SELECT id FROM call_rows INDEXED BY calls_by_session
    WHERE session_id IN (${callingSessions}) AND status = 'unanswered' AND id >= :firstHourId
  )`,
];

/** Grouping by the start of the primary key needs no sort, and leaves few rows for the grouping that does. */
function selectSums(source: string, chosen: readonly Dimension[]): string {
  const keys = dimensions.slice(0, Math.max(...chosen.map((name) => dimensions.indexOf(name))) + 1);

  return keys.length < dimensions.length
    ? `SELECT ${keys}, ${totals} FROM ${source} GROUP BY ${keys}`
    : `SELECT ${chosen}, ${sums} FROM ${source}`;
}

export function periodParameters(since: number): Record<string, string> {
  const firstHour = Math.ceil(since / hourMs) * hourMs;

  return {
    firstId: firstIdAt(since),
    firstHourId: firstIdAt(firstHour),
    firstHour: new Date(firstHour).toISOString().slice(0, 13),
  };
}
