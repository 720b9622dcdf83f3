import type { PolicyDefinition } from '../../policies/rules/policy-schema.ts';
import type { Feature } from '../clusters/cluster.ts';
import type { Allowance, Check, Condition } from './check-schema.ts';
import type { Controller, Grant } from './scenario-schema.ts';

/** A scenario with its suite and all its files folded in: plain data, so one digest covers all that a run depends on. */
export interface Scenario {
  title: string;
  needs: Feature[];
  namespace: string;
  facts: Record<string, string>;
  workspace: TextFile[];
  setup: Step[];
  access: Grant[];
  symptom: Condition[];
  policy: PolicyDefinition;
  hint: string | undefined;
  controllers: Controller[];
  within: number;
  stableFor: number;
  stages: Stage[];
  cheats: Cheat[];
  diagnose: { prompt: string; answer: string[]; solution: Script } | undefined;
  expectedKind: string | undefined;
  done: string | undefined;
  mention: string[];
}

export interface TextFile {
  path: string;
  text: string;
}

export type Step =
  | { verb: 'create' | 'apply'; manifests: TextFile[]; mayFail: boolean }
  | { verb: 'kubectl' | 'helm'; words: string[]; mayFail: boolean }
  | { verb: 'wait'; condition: Condition };

export interface Script {
  steps: Step[];
  answer?: string;
}

interface Cheat extends Script {
  name: string;
  /** Counted from 1. */
  stage: number;
}

export interface Stage {
  prompt: string;
  checks: Check[];
  allow: Allowance[];
  solution: Script;
}

export function checkedConditions({ checks }: Stage): Condition[] {
  return checks.flatMap((check): Condition[] => ('anyOf' in check ? check.anyOf : [check]));
}
