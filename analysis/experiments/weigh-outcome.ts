import type { Closing, Experiment } from '../../ledger/experiments.ts';
import type { Comparison } from '../compare/comparison.ts';
import type { Pair } from '../compare/pairs.ts';

interface Finding {
  isBetter: boolean;
  isWorse: boolean;
}

/** Why the comparison does not support the outcome. Undefined if it does. */
export function findObjection(
  plan: Experiment,
  outcome: Closing['outcome'],
  comparison: Comparison | null,
): string | undefined {
  const pairs = comparison ? [...comparison.pairs, ...comparison.arms] : [];
  const findings = comparison ? readFindings(plan, comparison) : [];
  const isBetter = findings.some((finding) => finding.isBetter);
  const isWorse = findings.length > 0 && findings.every((finding) => finding.isWorse);

  if ((outcome === 'adopted' && isBetter) || (outcome === 'rejected' && isWorse)) {
    return undefined;
  }

  if (isBetter !== isWorse) {
    return `the change did clearly ${isBetter ? 'better' : 'worse'} than the baseline.`;
  }

  if (outcome === 'inconclusive') {
    return undefined;
  }

  if (pairs.length === 0) {
    return comparison ? 'only one toolchain has runs.' : 'the experiment has no runs.';
  }

  return findings.length === 0
    ? "neither the plan's change nor its baseline names a toolchain or arm that ran, so the sides cannot be told apart."
    : 'the runs show no clear difference in success or in tokens per success.';
}

/** How the change stood to the baseline, in each pair where the plan tells which side is which. */
function readFindings({ change, baseline }: Experiment, { toolchains, pairs, arms }: Comparison): Finding[] {
  const findNamed = (text: string | null): string[] =>
    toolchains
      .filter((side) => text !== null && [side.name, side.toolchain, side.arm].includes(text))
      .map(({ name }) => name);

  const changes = findNamed(change);
  const baselines = findNamed(baseline);

  const isChange = (side: string, other: string): boolean =>
    changes.length > 0
      ? changes.includes(side) && !changes.includes(other) && (baselines.length === 0 || baselines.includes(other))
      : baselines.includes(other) && !baselines.includes(side);

  return [...pairs, ...arms].flatMap((pair) => {
    if (isChange(pair.a, pair.b)) {
      return readFinding(pair, { won: 'ahead', lost: 'behind', saved: 'cheaper', spent: 'dearer' });
    }

    return isChange(pair.b, pair.a)
      ? readFinding(pair, { won: 'behind', lost: 'ahead', saved: 'dearer', spent: 'cheaper' })
      : [];
  });
}

/** A saving that costs successes is no gain. A gain that costs tokens supports either decision. */
function readFinding(
  { conclusion, cost_conclusion }: Pair,
  words: Record<'won' | 'lost' | 'saved' | 'spent', string>,
): Finding {
  return {
    isBetter: conclusion === words.won || (cost_conclusion === words.saved && conclusion !== words.lost),
    isWorse: conclusion === words.lost || cost_conclusion === words.spent,
  };
}
