const multipliers = new Map([
  ['n', 1e-9],
  ['u', 1e-6],
  ['m', 1e-3],
  ['', 1],
  ...['k', 'M', 'G', 'T', 'P', 'E'].map((suffix, index) => [suffix, 1000 ** (index + 1)] as const),
  ...['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'].map((suffix, index) => [suffix, 1024 ** (index + 1)] as const),
]);

/** A Kubernetes quantity, such as `500m` or `64Mi`, as a number. */
export function parseQuantity(text: string): number {
  const [, digits, suffix = ''] = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)([a-zA-Z]*)$/.exec(text) ?? [];
  const multiplier = multipliers.get(suffix);

  if (digits === undefined || multiplier === undefined) {
    throw new Error(`${JSON.stringify(text)} is not a quantity`);
  }

  // Rounding makes `700m` equal to `0.7`.
  return Number((Number(digits) * multiplier).toPrecision(15));
}
