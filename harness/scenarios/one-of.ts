import { z } from 'zod';
import { isObject } from '../../input/json-value.ts';

/**
 * A union of mappings that are told apart by their first key, as `kubectl:` is from `helm:`. A plain union can only
 * say "invalid input"; this one reports what is wrong with the kind that the writer meant.
 */
export function oneOf<const Kinds extends readonly z.ZodObject[]>(kinds: Kinds): z.ZodUnion<Kinds> {
  const keys = kinds.map((kind) => Object.keys(kind.shape)[0] ?? '');

  return z.union(kinds, {
    error: ({ input, errors }) => {
      const given = keys.filter((key) => isObject(input) && key in input);
      const issues = given.length === 1 ? errors?.[keys.indexOf(given[0] ?? '')] : undefined;
      const issue = issues?.find(({ code }) => code === 'unrecognized_keys') ?? issues?.[0];

      if (!issue) {
        return `give exactly one of ${keys.join(', ')}`;
      }

      return issue.path.length === 0 ? issue.message : `${issue.path.join('.')}: ${issue.message}`;
    },
  });
}
