import { readFileSync } from 'node:fs';
import { clusterFiles } from '../cluster-folder.ts';

/** All that the keeper needs to start a cluster, and that anyone needs to remove it. It is saved before either. */
export type Plan =
  | { kind: 'control-plane'; tools: string }
  | { kind: 'node'; tools: string; cgroups: string[]; hasMetrics: boolean }
  | { kind: 'kind'; hasMetrics: boolean }
  | { kind: 'existing' };

export type PlanOf<Kind extends Plan['kind']> = Extract<Plan, { kind: Kind }>;

export function readPlan(folder: string): Plan {
  return JSON.parse(readFileSync(clusterFiles(folder).plan, 'utf8'));
}
