import { randomLcg } from 'd3-random';
import { expect, test } from 'vitest';
import { estimateMedian, estimateShare } from '../../../analysis/statistics/estimate.ts';
import { estimateDifference, estimateScore } from '../../../analysis/statistics/stratified.ts';
import { simulateCoverage, simulateFalseVerdicts } from '../../../bench/simulation.ts';

test("a share has Wilson's interval", () => {
  expect(estimateShare(7, 10)).toEqual({ value: 0.7, low: expect.closeTo(0.3968, 4), high: expect.closeTo(0.8922, 4) });
});

test.each([
  [5, null, null],
  [6, 1, 6],
  [30, 10, 21],
  [100, 40, 61],
])('the median of %i values lies between ranks %s and %s', (count, low, high) => {
  const values = Array.from({ length: count }, (_, index) => count - index);

  expect(estimateMedian(values)).toEqual({ value: (count + 1) / 2, low, high });
});

test('the t interval pools the variance within scenarios', () => {
  // The squares are 5, and 0.25 for the unseen failure, with 20 degrees of freedom, whose t is 2.086.
  expect(estimateScore(Array(10).fill([0, 0.5, 1]), 0.5).low).toBeCloseTo(0.5 - 2.086 * Math.sqrt(5.25 / 20 / 30), 3);
});

test('rounds that agree still leave an interval with width', () => {
  expect(estimateScore(Array(10).fill([1, 1, 1]), 0.5).low).toBeLessThan(0.95);
});

test('scenarios of unlike difficulty do not hide a steady gap', () => {
  const scores = (lead) => Array.from({ length: 10 }, (_, index) => Array(3).fill((index % 2) * 0.8 + lead));

  expect(estimateDifference(scores(0.15), scores(0), { risk: 0.05, failureCost: 0.5 }).low).toBeGreaterThan(0);
});

const always = (score) => [score, score, score, score];

const populations = {
  'rare failures': [...Array(7).fill(always(1)), [1, 1, 1, 0.5], [1, 1, 1, 0], [1, 0.75, 1, 1]],
  'mixed results': [
    ...Array(4).fill([1, 1, 0.5, 1]),
    ...Array(3).fill([0.5, 0.5, 1, 0.375]),
    always(1),
    always(0.5),
    [0, 1, 1, 1],
  ],
};

test.each(Object.keys(populations).flatMap((name) => [3, 6].map((rounds) => [name, rounds])))(
  'with %s at %i rounds, intervals cover the truth and equals are not told apart',
  (name, rounds) => {
    const runs = populations[name].flatMap((scores, scenario) =>
      scores.map((score, round) => ({
        scenario: String(scenario),
        verdict: score === 1 ? 'PASS' : 'FAIL',
        score,
        input_tokens: (20_000 + 3100 * scenario + 7300 * round) * (score === 1 ? 1 : 2),
        weighted_score: null,
        completion: null,
        unsafe: null,
        output_tokens: null,
        tool_calls: null,
        seconds: null,
      })),
    );

    const design = { runs, rounds, trials: 600, random: randomLcg(rounds) };

    // Three rounds leave the least margin, so chance in the trials must be small there.
    const coverage = simulateCoverage({ ...design, trials: rounds === 3 ? 3000 : 600 });

    expect(Math.min(...Object.values(coverage))).toBeGreaterThanOrEqual(0.94);
    expect(simulateFalseVerdicts(design, 1)).toBeLessThanOrEqual(0.05);
    expect(simulateFalseVerdicts(design, 5)).toBeLessThanOrEqual(0.05);
  },
);
