/** Graded attempts at scenarios. */
export const runs = `
CREATE TABLE run_rows (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  experiment TEXT,
  scenario TEXT NOT NULL,
  scenario_digest TEXT,
  grader_version TEXT,
  toolchain TEXT NOT NULL,
  agent TEXT,
  model TEXT,
  arm TEXT,
  mode TEXT,
  tier TEXT,
  round INTEGER,
  started_at TEXT NOT NULL,
  verdict TEXT NOT NULL,
  completion REAL,
  accuracy REAL,
  unsafe INTEGER,
  quality REAL,
  safety REAL,
  score REAL,
  weighted_score REAL,
  input_tokens INTEGER,
  output_tokens INTEGER,
  tool_calls INTEGER,
  seconds REAL,
  explanation TEXT,
  human_verdict TEXT,
  agent_session TEXT,
  expected_kind TEXT,
  expected_resource TEXT,
  scripted_model INTEGER,
  run_file TEXT
);

CREATE INDEX runs_by_experiment ON run_rows (experiment);

CREATE VIEW runs AS
SELECT id, experiment, scenario, scenario_digest, grader_version, toolchain, agent, model, arm, mode, tier, round,
  started_at, verdict, completion, accuracy, unsafe, quality, safety, score, weighted_score, input_tokens,
  output_tokens, tool_calls, seconds, explanation, human_verdict, agent_session, expected_kind, expected_resource,
  scripted_model, run_file
FROM run_rows;
`;
