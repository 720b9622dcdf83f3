import { callTotals } from './001-call-totals.ts';

/**
 * What the proxy records. A call's actions and a listing's tools are JSON in their row, so that the write which
 * precedes forwarding is one insert, and so that every row can be spooled and merged by its `id` and `revision`.
 */
export const traffic = `
CREATE TABLE session_rows (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  run_id TEXT,
  agent_session TEXT,
  server TEXT,
  server_version TEXT,
  client TEXT,
  client_version TEXT,
  protocol TEXT,
  transport TEXT,
  upstream TEXT,
  tokenizer TEXT,
  profile TEXT,
  policy TEXT,
  policy_digest TEXT,
  enforced INTEGER,
  default_namespace TEXT,
  measures TEXT,
  instructions_tokens INTEGER,
  noise_lines INTEGER,
  lost_rows INTEGER,
  started_at TEXT NOT NULL,
  ended_at TEXT,
  exit_code INTEGER
) WITHOUT ROWID;

CREATE INDEX sessions_by_run ON session_rows (run_id) WHERE run_id IS NOT NULL;

CREATE TABLE listing_rows (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  session_id TEXT NOT NULL,
  listed_at TEXT NOT NULL,
  complete INTEGER NOT NULL,
  tools TEXT NOT NULL
);

CREATE INDEX listings_by_session ON listing_rows (session_id, id);

CREATE TABLE call_rows (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  session_id TEXT NOT NULL,
  method TEXT NOT NULL,
  tool TEXT,
  started_at TEXT NOT NULL,
  status TEXT NOT NULL,
  request_bytes INTEGER,
  effect TEXT,
  verdict TEXT,
  rule TEXT,
  duration_ms REAL,
  round_trips INTEGER,
  request_tokens INTEGER,
  result_bytes INTEGER,
  result_tokens INTEGER,
  structured_tokens INTEGER,
  duplicated INTEGER,
  media_count INTEGER,
  media_bytes INTEGER,
  compacted_tokens INTEGER,
  truncated_tokens INTEGER,
  approximate INTEGER NOT NULL DEFAULT 0,
  actions TEXT
) WITHOUT ROWID;

CREATE TABLE body_rows (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  request TEXT,
  result TEXT
);

CREATE TABLE audit_action_rows (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  run_id TEXT NOT NULL,
  occurred_at TEXT NOT NULL,
  action TEXT NOT NULL
) WITHOUT ROWID;

CREATE INDEX audit_actions_by_run ON audit_action_rows (run_id);

CREATE VIEW sessions AS
SELECT id, run_id, agent_session, server, server_version, client, protocol, transport, tokenizer, profile, policy,
  policy_digest, enforced, instructions_tokens, lost_rows, started_at, ended_at, exit_code, client_version, upstream,
  default_namespace, measures, noise_lines,
  (SELECT complete FROM listing_rows WHERE session_id = session_rows.id ORDER BY id DESC LIMIT 1) AS tools_complete
FROM session_rows;

CREATE VIEW tools AS
SELECT session.id AS session_id, session.server, tool.value ->> 'name' AS name, tool.value ->> 'effect' AS effect,
  tool.value ->> 'schema_bytes' AS schema_bytes, tool.value ->> 'schema_tokens' AS schema_tokens,
  tool.value ->> 'wire_tokens' AS wire_tokens, tool.value ->> 'hidden_by' IS NOT NULL AS hidden,
  tool.value ->> 'hidden_by' AS hidden_by, tool.value ->> 'opened_objects' AS opened_objects, listing.listed_at
FROM session_rows AS session
JOIN listing_rows AS listing ON listing.id = (SELECT max(id) FROM listing_rows WHERE session_id = session.id)
JOIN json_each(listing.tools) AS tool;

CREATE VIEW calls AS
SELECT call.id, session_id, session.run_id, session.server, method, tool, call.started_at, duration_ms, status,
  request_bytes, request_tokens, result_bytes, result_tokens, structured_tokens, media_bytes,
  coalesce(compacted_tokens + truncated_tokens, compacted_tokens, truncated_tokens) AS trimmed_tokens,
  approximate, effect, verdict, rule, round_trips, duplicated, media_count, compacted_tokens, truncated_tokens
FROM call_rows AS call
LEFT JOIN session_rows AS session ON session.id = call.session_id;

CREATE VIEW actions AS
SELECT call_id, run_id, source, fields ->> 'target' AS target, fields ->> 'context' AS context,
  fields ->> 'effect' AS effect, fields ->> 'verb' AS verb, fields ->> 'api_group' AS api_group,
  fields ->> 'resource' AS resource, fields ->> 'subresource' AS subresource, fields ->> 'namespace' AS namespace,
  fields ->> 'name' AS name, fields ->> 'dry_run' AS dry_run, fields ->> 'traits' AS traits,
  fields ->> 'verdict' AS verdict, fields ->> 'rule' AS rule, fields ->> 'severity' AS severity, occurred_at
FROM (
  SELECT call.id AS call_id, session.run_id, 'proxy' AS source, each.value AS fields, call.started_at AS occurred_at
  FROM call_rows AS call
  LEFT JOIN session_rows AS session ON session.id = call.session_id
  JOIN json_each(call.actions) AS each
  UNION ALL
  SELECT NULL, run_id, 'audit-log', action, occurred_at FROM audit_action_rows
);

CREATE VIEW bodies AS SELECT id AS call_id, request, result FROM body_rows;
${callTotals()}`;
