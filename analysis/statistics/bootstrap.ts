import { randomLcg } from 'd3-random';
import type { Strata } from './stratified.ts';

/** The mean score of each of `count` resamples, with rounds drawn again within each scenario. */
export function resampleMeans(strata: Strata, count: number, seed: number): Float64Array {
  const random = randomLcg(seed);

  // Sorted, so that the order of the runs does not change the draws.
  const sorted = strata.map((values) => Float64Array.from(values).sort());

  return new Float64Array(count).map(() => {
    let total = 0;

    for (const values of sorted) {
      let sum = 0;

      for (let draw = 0; draw < values.length; draw += 1) {
        sum += values[Math.floor(random() * values.length)] ?? 0;
      }

      total += sum / values.length;
    }

    return total / sorted.length;
  });
}

/** The share of resamples in which the first side is ahead. A tie counts half. */
export function shareAhead(first: Float64Array, second: Float64Array): number {
  const wins = first.reduce((sum, mean, index) => {
    const lead = mean - (second[index] ?? 0);

    return sum + (Math.abs(lead) < 1e-9 ? 0.5 : Number(lead > 0));
  }, 0);

  return wins / first.length;
}
