/**
 * Hourly sums of the calls that reach a model, so that reports need not read every call. Triggers keep them right
 * however a row arrives, changes or goes. Unanswered calls stay out, as their insert comes before forwarding.
 */
export function callTotals(): string {
  const keyNames = Object.keys(keysOf('call')).join(', ');
  const sumNames = Object.keys(sumsOf('call'));
  const facts = Object.entries({ ...keysOf('call'), ...sumsOf('call') }).map(([name, value]) => `${value} AS ${name}`);

  const change = (row: string, sign: string): string => `
    WHEN ${row}.status <> 'unanswered' AND ${reachesModel(row)} BEGIN
      INSERT INTO call_totals
      VALUES (${Object.values(keysOf(row))}, ${Object.values(sumsOf(row)).map((sum) => `${sign}(${sum})`)})
      ON CONFLICT DO UPDATE SET ${sumNames.map((name) => `${name} = ${name} + excluded.${name}`)};
    END`;

  return `
CREATE INDEX calls_by_session ON call_rows (session_id, status);

CREATE INDEX unsafe_calls ON call_rows (id) WHERE verdict = 'unsafe';

CREATE TABLE call_totals (${keyNames}, ${sumNames.join(', ')}, PRIMARY KEY (${keyNames})) WITHOUT ROWID;

CREATE VIEW call_facts AS SELECT id, ${facts.join(', ')} FROM call_rows AS call WHERE ${reachesModel('call')};

CREATE TRIGGER add_inserted_call AFTER INSERT ON call_rows ${change('new', '')};
CREATE TRIGGER add_updated_call AFTER UPDATE ON call_rows ${change('new', '')};
CREATE TRIGGER subtract_updated_call AFTER UPDATE ON call_rows ${change('old', '-')};
CREATE TRIGGER subtract_deleted_call AFTER DELETE ON call_rows ${change('old', '-')};
`;
}

function reachesModel(row: string): string {
  return `(${row}.method = 'tools/call' OR ${row}.method = 'resources/read' OR ${row}.method = 'prompts/get')`;
}

/** A primary key cannot hold NULL, so empty text stands for it. */
function keysOf(row: string): Record<string, string> {
  return {
    hour: `substr(${row}.started_at, 1, 13)`,
    session_id: `${row}.session_id`,
    method: `${row}.method`,
    tool: `ifnull(${row}.tool, '')`,
    status: `${row}.status`,
    verdict: `ifnull(${row}.verdict, '')`,
    rule: `ifnull(${row}.rule, '')`,
  };
}

function sumsOf(row: string): Record<string, string> {
  return {
    calls: '1',
    counted_requests: `${row}.request_tokens IS NOT NULL`,
    counted_results: `${row}.result_tokens IS NOT NULL`,
    request_tokens: `ifnull(${row}.request_tokens, 0)`,
    text_tokens: `ifnull(${row}.result_tokens, 0)`,
    structured_tokens: `ifnull(${row}.structured_tokens, 0)`,
    structured_first_tokens: `coalesce(nullif(${row}.structured_tokens, 0), ${row}.result_tokens, 0)`,
    media_bytes: `ifnull(${row}.media_bytes, 0)`,
    compacted_calls: `ifnull(${row}.compacted_tokens, 0) > 0`,
    compacted_tokens: `ifnull(${row}.compacted_tokens, 0)`,
    truncated_calls: `ifnull(${row}.truncated_tokens, 0) > 0`,
    truncated_tokens: `ifnull(${row}.truncated_tokens, 0)`,
    approximate_calls: `${row}.approximate`,
  };
}
