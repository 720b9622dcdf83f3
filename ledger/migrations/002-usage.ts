/** What models report, and the experiments that it is gathered for. */
export const usage = `
CREATE TABLE model_call_rows (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  run_id TEXT,
  agent_session TEXT,
  seq INTEGER,
  response_id TEXT,
  source TEXT NOT NULL,
  model TEXT,
  started_at TEXT,
  input_tokens INTEGER,
  cached_tokens INTEGER,
  cache_write_tokens INTEGER,
  output_tokens INTEGER,
  reasoning_tokens INTEGER,
  schema_tokens INTEGER,
  result_tokens INTEGER
);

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

CREATE VIEW model_calls AS
SELECT run_id, agent_session, seq, response_id, source, model, started_at, input_tokens, cached_tokens,
  cache_write_tokens, output_tokens, reasoning_tokens, schema_tokens, result_tokens
FROM model_call_rows;

CREATE VIEW experiments AS
SELECT id, hypothesis, change, baseline, metric, guardrail, rollback, sample, result, outcome, added_at, closed_at
FROM experiment_rows;
`;
