// In the SQL below, `report` is the row that the view is working out, `better` a row whose source outranks it, and
// `peer` any other. A `+` before a column keeps SQLite from choosing that column's index over a more selective one.

/** A condition on two rows, given their aliases. */
type Match = (one: string, other: string) => string;

/** Two rows can be one response only if they come from different sources, and not from different runs or sessions. */
const mayBeSame: Match = (one, other) => `
  ${one}.source <> ${other}.source
  AND coalesce(${one}.run_id = ${other}.run_id, 1)
  AND coalesce(${one}.agent_session = ${other}.agent_session, 1)`;

const shifted = (time: string, seconds: number): string =>
  `strftime('%Y-%m-%dT%H:%M:%fZ', ${time}, '${seconds} seconds')`;

const isWithin = (seconds: number, time: string, other: string): string =>
  `${time} BETWEEN ${shifted(other, -seconds)} AND ${shifted(other, seconds)}`;

/** Agents note when a response ended, and the gateway when it began; a slow model may take many minutes. */
const isNear: Match = (one, other) => isWithin(1800, `${one}.started_at`, `${other}.started_at`);

/** An id alone is not enough: some local servers draw theirs from a thousand. */
const hasSameId: Match = (one, other) => `
  ${one}.response_id = ${other}.response_id AND ${mayBeSame(one, other)}
  AND (${one}.agent_session = ${other}.agent_session OR ${one}.input_tokens = ${other}.input_tokens
    OR ${isNear(one, other)})`;

const hasSameCounts: Match = (one, other) => `
  ${one}.input_tokens = ${other}.input_tokens AND ${one}.output_tokens = ${other}.output_tokens
  AND (${one}.response_id IS NULL OR ${other}.response_id IS NULL) AND ${mayBeSame(one, other)}
  AND (${one}.agent_session = ${other}.agent_session OR ${isNear(one, other)})`;

/** No row of the report's own source matches `better` in this way. */
const isUnclaimed = (matches: Match): string => `NOT EXISTS (
  SELECT 1 FROM model_call_rows AS peer WHERE +peer.source = report.source AND ${matches('peer', 'better')}
)`;

/** The last resort, for reports that disagree and have no id: each is the other's only partner at that moment. */
const isLeftOverAtSameTime = `
  better.agent_session = report.agent_session AND ${mayBeSame('better', 'report')}
  AND (better.response_id IS NULL OR report.response_id IS NULL)
  AND ${isWithin(2, 'better.ended_at', 'report.ended_at')}
  AND ${isUnclaimed(hasSameId)} AND ${isUnclaimed(hasSameCounts)}`;

/** The signs that `report` and `better` are one response, from the surest down. */
const signsOfDuplicate = [
  `${hasSameId('better', 'report')} AND +better.input_tokens = report.input_tokens`,
  hasSameId('better', 'report'),
  hasSameCounts('better', 'report'),
  isLeftOverAtSameTime,
];

const findBetter = (sign: string): string => `(
  SELECT better.id FROM model_call_rows AS better
  WHERE better.precedence < report.precedence AND ${sign}
  ORDER BY better.precedence LIMIT 1
)`;

const findInPeer = (column: string, matches: Match): string => `(
  SELECT peer.${column} FROM model_call_rows AS peer WHERE +peer.${column} IS NOT NULL AND ${matches('peer', 'report')}
)`;

/** What a row lacks, another source may know of the same response. */
const ownOrKnown = (column: string): string =>
  `coalesce(report.${column}, ${findInPeer(column, hasSameId)}, ${findInPeer(column, hasSameCounts)})`;

/** goose numbers its sessions by the day, in each home afresh, so such an id counts only while its proxy ran. */
const runOfProxySession = `(
  SELECT run_id FROM (
    SELECT session.run_id, max(
      unixepoch(session.started_at, 'subsec') - unixepoch(report.ended_at, 'subsec'),
      unixepoch(report.ended_at, 'subsec') - unixepoch(coalesce(session.ended_at, report.ended_at), 'subsec')
    ) AS seconds_apart, session.started_at
    FROM session_rows AS session WHERE session.agent_session = report.agent_session
  )
  WHERE seconds_apart < 60 OR report.agent_session NOT GLOB '[0-9]*_[0-9]*'
  ORDER BY seconds_apart, started_at DESC LIMIT 1
)`;

/**
 * What models report, and the experiments that it is gathered for. Each source keeps its own rows, which the views
 * reconcile, so that the order of collecting, spooling and merging cannot matter. The lowest `precedence` counts.
 */
export const usage = `
CREATE TABLE model_call_rows (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  precedence INTEGER NOT NULL,
  source TEXT NOT NULL,
  run_id TEXT,
  agent_session TEXT,
  seq INTEGER,
  response_id TEXT,
  model TEXT,
  started_at TEXT,
  ended_at TEXT,
  input_tokens INTEGER,
  cached_tokens INTEGER,
  cache_write_tokens INTEGER,
  output_tokens INTEGER,
  reasoning_tokens INTEGER,
  split TEXT
);

CREATE INDEX model_calls_by_response ON model_call_rows (response_id);
CREATE INDEX model_calls_by_counts ON model_call_rows (input_tokens, output_tokens);
CREATE INDEX model_calls_by_session ON model_call_rows (agent_session, ended_at);
CREATE INDEX sessions_by_agent_session ON session_rows (agent_session);

CREATE TABLE experiment_rows (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  hypothesis TEXT NOT NULL,
  change TEXT,
  baseline TEXT,
  metric TEXT,
  guardrail TEXT,
  rollback TEXT,
  sample TEXT,
  result TEXT,
  outcome TEXT,
  added_at TEXT NOT NULL,
  closed_at TEXT
);

CREATE VIEW model_call_reports AS
SELECT coalesce(${ownOrKnown('run_id')}, ${runOfProxySession}) AS run_id,
  ${ownOrKnown('agent_session')} AS agent_session,
  seq, response_id, source, model, started_at, input_tokens, cached_tokens, cache_write_tokens, output_tokens,
  reasoning_tokens, split ->> 'schema_tokens' AS schema_tokens, split ->> 'result_tokens' AS result_tokens,
  split ->> 'instruction_tokens' AS instruction_tokens, split ->> 'conversation_tokens' AS conversation_tokens,
  split ->> 'tokenizer' AS tokenizer, ended_at, id, split,
  CASE WHEN precedence > 1 THEN coalesce(${signsOfDuplicate.map(findBetter).join(', ')}) END AS duplicate_of
FROM model_call_rows AS report;

CREATE VIEW model_calls AS
SELECT run_id, agent_session, seq, response_id, source, model, started_at, input_tokens, cached_tokens,
  cache_write_tokens, output_tokens, reasoning_tokens, schema_tokens, result_tokens, instruction_tokens,
  conversation_tokens, tokenizer, ended_at, id
FROM model_call_reports WHERE duplicate_of IS NULL;

CREATE VIEW experiments AS
SELECT id, hypothesis, change, baseline, metric, guardrail, rollback, sample, result, outcome, added_at, closed_at
FROM experiment_rows;
`;
