import type { ErrorObject } from 'ajv';
import type { Cut, Floor } from './shorten.ts';
import type { SourceNode } from './source-tree.ts';

const minimumKeywords = ['minItems', 'minLength', 'minProperties'];
const stringKeywords = ['pattern', 'format'];

/** Learns from a schema's objections to `cuts` what must stay next time. False if there was nothing new to learn. */
export function raiseFloors(floors: Map<SourceNode, Floor>, cuts: Cut[], violations: ErrorObject[]): boolean {
  const cutsByPointer = new Map(cuts.map((cut) => [cut.pointer, cut]));

  const raise = (cut: Cut | undefined, size: number, key?: string): boolean => {
    if (!cut) {
      return false;
    }

    const floor = floors.get(cut.node) ?? { size: 0, keys: new Set() };
    const isRaised = size > floor.size || (key !== undefined && !floor.keys.has(key));

    floors.set(cut.node, {
      size: Math.max(size, floor.size),
      keys: key === undefined ? floor.keys : floor.keys.add(key),
    });

    return isRaised;
  };

  // From the most exact remedy to the bluntest. A pattern, a format or a tuple gives no least size: the value stays.
  const remedies: ((violation: ErrorObject) => boolean[])[] = [
    ({ instancePath, keyword, params }) => [
      raise(
        cutsByPointer.get(instancePath),
        minimumKeywords.includes(keyword) ? params.limit : 0,
        params.missingProperty,
      ),
    ],
    ({ instancePath, keyword }) => [
      stringKeywords.includes(keyword) && raise(cutsByPointer.get(instancePath), Infinity),
    ],
    ({ instancePath }) => [raise(findNearestCut(cutsByPointer, instancePath), Infinity)],
    ({ instancePath }) =>
      cuts.filter(({ pointer }) => pointer.startsWith(`${instancePath}/`)).map((cut) => raise(cut, Infinity)),
  ];

  // The deepest objections are the causes. Those above them only say that a branch of `anyOf` failed.
  return remedies.some((remedy, index) =>
    (index === 0 ? violations : findDeepest(violations)).flatMap(remedy).includes(true),
  );
}

/** Most items of a list fail its `contains`, and are no cause. */
function findDeepest(violations: ErrorObject[]): ErrorObject[] {
  const causes = violations.filter(({ schemaPath }) => !schemaPath.includes('/contains/'));
  const ancestors = new Set(causes.flatMap(({ instancePath }) => listPointers(instancePath).slice(1)));

  return causes.filter(({ instancePath }) => !ancestors.has(instancePath));
}

function findNearestCut(cutsByPointer: Map<string, Cut>, pointer: string): Cut | undefined {
  return listPointers(pointer)
    .map((candidate) => cutsByPointer.get(candidate))
    .find((cut) => cut !== undefined);
}

/** The pointer itself, then each of its ancestors up to the root. */
function listPointers(pointer: string): string[] {
  const steps = pointer.split('/');

  return steps.map((_, index) => steps.slice(0, steps.length - index).join('/'));
}
