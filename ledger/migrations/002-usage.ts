/** Two rows can be one response only if they come from different sources, and not from different runs or sessions. */
const mayBeSame = (one: string, other: string): string => `
  ${one}.source <> ${other}.source
  AND coalesce(${one}.run_id = ${other}.run_id, 1)
  AND coalesce(${one}.agent_session = ${other}.agent_session, 1)`;

const shifted = (time: string, seconds: number): string =>
  `strftime('%Y-%m-%dT%H:%M:%fZ', ${time}, '${seconds} seconds')`;

/** Agents note when a response ended, and the gateway when it began; a slow model may take many minutes. */
const isNear = (one: string, other: string): string =>
  `${one}.started_at BETWEEN ${shifted(`${other}.started_at`, -1800)} AND ${shifted(`${other}.started_at`, 1800)}`;

/** An id alone is not enough: some local servers draw theirs from a thousand. */
const hasSameId = (one: string, other: string): string => `
  ${one}.response_id = ${other}.response_id AND ${mayBeSame(one, other)}
  AND (${one}.agent_session = ${other}.agent_session OR ${one}.input_tokens = ${other}.input_tokens
    OR ${isNear(one, other)})`;

const hasSameCounts = (one: string, other: string): string => `
  ${one}.input_tokens = ${other}.input_tokens AND ${one}.output_tokens = ${other}.output_tokens
  AND (${one}.response_id IS NULL OR ${other}.response_id IS NULL) AND ${mayBeSame(one, other)}
  AND (${one}.agent_session = ${other}.agent_session OR ${isNear(one, other)})`;

/** The last resort, for reports that disagree and have no id: each is the other's only partner at that moment. */
const isLeftOverAtSameTime = `
  better.agent_session = report.agent_session AND ${mayBeSame('better', 'report')}
  AND (better.response_id IS NULL OR report.response_id IS NULL)
  AND better.ended_at BETWEEN ${shifted('report.ended_at', -2)} AND ${shifted('report.ended_at', 2)}
  AND NOT EXISTS (SELECT 1 FROM model_call_rows AS peer WHERE +peer.source = report.source AND ${hasSameId('peer', 'better')})
  AND NOT EXISTS (SELECT 1 FROM model_call_rows AS peer WHERE +peer.source = report.source AND ${hasSameCounts('peer', 'better')})`;

const findBetter = (condition: string): string => `(
  SELECT better.id FROM model_call_rows AS better
  WHERE better.precedence < report.precedence AND ${condition}
  ORDER BY better.precedence LIMIT 1
)`;

/** What a row lacks, another source may know of the same response. */
const ownOrKnown = (column: string): string => `coalesce(
  report.${column},
  (SELECT peer.${column} FROM model_call_rows AS peer WHERE +peer.${column} IS NOT NULL AND ${hasSameId('peer', 'report')}),
  (SELECT peer.${column} FROM model_call_rows AS peer WHERE +peer.${column} IS NOT NULL AND ${hasSameCounts('peer', 'report')})
)`;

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
  CASE WHEN precedence > 1 THEN coalesce(
    ${findBetter(`${hasSameId('better', 'report')} AND +better.input_tokens = report.input_tokens`)},
    ${findBetter(hasSameId('better', 'report'))},
    ${findBetter(hasSameCounts('better', 'report'))},
    ${findBetter(isLeftOverAtSameTime)}
  ) END AS duplicate_of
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
