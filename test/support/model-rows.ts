import { randomUUID } from 'node:crypto';
import { toModelCallRow } from '../../ledger/model-calls.ts';

export const noon = Date.parse('2026-12-01T12:00:00Z');

/** One source's report of a response that ended `second` seconds after noon. */
export function modelRow(source, second, input_tokens, values = {}) {
  return toModelCallRow({
    source,
    key: randomUUID(),
    run_id: null,
    agent_session: 'thread',
    seq: 1,
    response_id: null,
    model: 'm',
    ended_at: new Date(noon + second * 1000).toISOString(),
    input_tokens,
    cached_tokens: null,
    cache_write_tokens: null,
    output_tokens: input_tokens === null ? null : 10,
    reasoning_tokens: null,
    ...values,
  });
}
