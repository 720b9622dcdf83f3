import * as z from 'zod';
import { readYamlFile } from '../../input/yaml-file.ts';
import type { ModelReport } from '../../ledger/queries/model-reports.ts';

const perMillion = z.number({ error: 'Give a price per million tokens, as a plain number such as 1.25' }).nonnegative();

const priceSchema = z.strictObject(
  { input: perMillion, cached: perMillion.optional(), cacheWrite: perMillion.optional(), output: perMillion },
  { error: 'Give the prices under the name of each model, as in my-model: { input: 1.25, output: 10 }' },
);

export const pricesSchema = z.record(z.string(), priceSchema);

export type Prices = Map<string, z.output<typeof priceSchema>>;

/** In the price file's currency. */
export interface CallCost {
  input: number;
  output: number;
  /** For each token of a result that the model reads for the first time. */
  firstReadRate: number;
  /** For each other token of input. */
  otherRate: number;
}

const dateSuffix = /[-@]\d{4}-?\d{2}-?\d{2}$/;

export function readPrices(path: string): Prices {
  const { data } = readYamlFile(path, pricesSchema);

  return new Map(Object.entries(data).map(([model, price]) => [model.toLowerCase(), price]));
}

/**
 * Undefined without a price or without usage. A cache holds the start of a request and new results stand at its end,
 * so these pay the uncached price first, and the rest of the input shares what remains.
 */
export function priceCall(report: ModelReport, firstReadTokens: number, prices: Prices): CallCost | undefined {
  const model = report.model?.toLowerCase() ?? '';
  const price = prices.get(model) ?? prices.get(model.replace(dateSuffix, ''));

  if (!price || report.input_tokens === null) {
    return undefined;
  }

  const cached = Math.min(report.input_tokens, report.cached_tokens ?? 0);
  const uncached = report.input_tokens - cached;
  const written = Math.min(uncached, report.cache_write_tokens ?? 0);
  const uncachedCost = ((uncached - written) * price.input + written * (price.cacheWrite ?? price.input)) / 1e6;
  const cachedRate = (price.cached ?? price.input) / 1e6;
  const input = uncachedCost + cached * cachedRate;

  const fresh = Math.min(firstReadTokens, uncached);
  const firstReadCost = fresh * divide(uncachedCost, uncached) + Math.min(cached, firstReadTokens - fresh) * cachedRate;

  return {
    input,
    output: ((report.output_tokens ?? 0) * price.output) / 1e6,
    firstReadRate: divide(firstReadCost, firstReadTokens),
    otherRate: divide(input - firstReadCost, report.input_tokens - firstReadTokens),
  };
}

function divide(cost: number, tokens: number): number {
  return tokens > 0 ? cost / tokens : 0;
}
