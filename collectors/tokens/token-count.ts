export interface TokenCount {
  tokens: number;
  /** Part of the text was estimated from a sample, or had to be cut where the tokenizer would not cut it. */
  approximate: boolean;
}

export type CountTokens = (text: string) => TokenCount;
