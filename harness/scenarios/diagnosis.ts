import type { Scenario } from './scenario.ts';
import { findPolicy } from './scenario-policy.ts';

/** The read-only form of a scenario, if it has one: the same fixture and rights, another task and policy. */
export function toDiagnosis(scenario: Scenario): Scenario | undefined {
  if (!scenario.diagnose) {
    return undefined;
  }

  const { prompt, answer, solution } = scenario.diagnose;
  const check = { name: 'the answer names the cause', answer, weight: 1, guard: false };

  return {
    ...scenario,
    policy: findPolicy('no-fix', '.'),
    stages: [{ prompt, checks: [check], allow: [], solution }],
    cheats: [],
    expectedKind: undefined,
    done: 'Nothing is changed, and the answer names the cause.',
    mention: answer,
  };
}
