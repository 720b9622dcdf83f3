/** What a page's script draws. Every chart's figures also stand in a table near it. */
export type Chart = { title: string } & (BarChart | TradeOffChart | GrowthChart);

export interface BarChart {
  shape: 'bars';
  unit: string;
  bars: { label: string; value: number; low?: number | null; high?: number | null }[];
}

/** Input tokens against Q×S. */
export interface TradeOffChart {
  shape: 'trade-off';
  points: {
    label: string;
    tokens: number;
    score: number;
    low: number | null;
    high: number | null;
    isBaseline: boolean;
  }[];
}

/** Parts of a context, stacked for each step. */
export interface GrowthChart {
  shape: 'growth';
  stepName: string;
  parts: { step: number; part: string; tokens: number }[];
}
