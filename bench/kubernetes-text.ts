import { stringify } from 'yaml';
import { createDice, type Dice } from './dice.ts';
import { createLogLine, createObject } from './kubernetes-samples.ts';

export type TextKind = 'yaml' | 'json' | 'logs';

const writers: Record<TextKind, (dice: Dice) => string> = {
  yaml: (dice) => `${stringify(createObject(dice), { indentSeq: false, aliasDuplicateObjects: false })}---\n`,
  json: (dice) => `${JSON.stringify(createObject(dice), null, 4)}\n`,
  logs: (dice) => `${createLogLine(dice)}\n`,
};

/**
 * Exactly `bytes` of ASCII, the same for the same seed. Names, ids and times never repeat,
 * so a cache gains no more here than it would on a real cluster.
 */
export function kubernetesText(kind: TextKind, bytes: number, seed: number): string {
  const dice = createDice(seed);
  let text = '';

  while (text.length < bytes) {
    text += writers[kind](dice);
  }

  // Through a buffer, so that no contestant pays for flattening the string.
  return Buffer.from(text).toString('utf8', 0, bytes);
}
