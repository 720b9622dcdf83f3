export interface Dice {
  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit: number): number;
  pick(choices: string[]): string;
  spell(alphabet: string, length: number): string;
}

/** Seeded choices, from a linear congruential generator. */
export function createDice(seed: number): Dice {
  let state = Math.imul(seed + 1, 0x9e3779b1);

  const below = (limit: number): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;

    return Math.floor((state / 2 ** 32) * limit);
  };

  return {
    below,
    pick: (choices) => choices[below(choices.length)] ?? '',
    spell: (alphabet, length) => Array.from({ length }, () => alphabet[below(alphabet.length)]).join(''),
  };
}
