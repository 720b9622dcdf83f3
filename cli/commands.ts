import type { Command } from 'commander';

interface CommandEntry {
  summary: string;
  load(): Promise<{ define(command: Command): void }>;
}

/** Only the chosen command is loaded, as Codex gives a server one second to start. */
export const commands: Record<string, CommandEntry> = {
  // Measure
  proxy: { summary: 'Relay an MCP server, and record its costs and actions', load: () => import('./proxy.ts') },
  'tools-list': {
    summary: "Audit a server's tools: their cost, effects and faults",
    load: () => import('./tools-list.ts'),
  },
  // Set up
  wrap: { summary: "Put the proxy in front of the servers in your clients' configs", load: () => import('./wrap.ts') },
  unwrap: { summary: "Take the proxy out of your clients' configs", load: () => import('./unwrap.ts') },
  doctor: { summary: 'Check the install, the ledger and the wrapped servers', load: () => import('./doctor.ts') },
  // Read the ledger
  report: { summary: 'Show what servers and tools cost, and what was unsafe', load: () => import('./report.ts') },
  tail: { summary: 'Show calls as they happen', load: () => import('./tail.ts') },
  sql: { summary: 'Query the ledger, read-only', load: () => import('./sql.ts') },
  ui: { summary: 'Serve a local dashboard on the ledger', load: () => import('./ui.ts') },
  ledger: { summary: 'Merge ledgers, or remove old rows', load: () => import('./ledger.ts') },
  // Policies
  policy: { summary: 'Check a policy, explain a verdict, or replay recorded calls', load: () => import('./policy.ts') },
  // Model usage
  collect: {
    summary: "Record the model's token usage, to join it to the tool traffic",
    load: () => import('./collect.ts'),
  },
  // Run experiments
  experiment: {
    summary: 'Write a hypothesis down, attach sessions to it, and close it',
    load: () => import('./experiment.ts'),
  },
  run: { summary: 'Run an experiment: agents on scenarios, graded', load: () => import('./run.ts') },
  cluster: { summary: 'Start and remove throwaway Kubernetes clusters', load: () => import('./cluster.ts') },
  scenarios: { summary: 'List scenarios, and prove that they grade rightly', load: () => import('./scenarios.ts') },
  // Judge experiments
  compare: { summary: 'Say which toolchain is ahead, and how sure that is', load: () => import('./compare.ts') },
  confusion: { summary: 'Set the kind asked for against the kind written', load: () => import('./confusion.ts') },
  'crd-lint': { summary: 'Advise CRD authors on what misleads agents', load: () => import('./crd-lint.ts') },
  review: { summary: "Take in a person's verdicts on runs", load: () => import('./review.ts') },
};
