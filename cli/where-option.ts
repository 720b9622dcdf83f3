import { InvalidArgumentError, Option } from 'commander';
import { filterColumns, type RunFilter } from '../analysis/compare/selection.ts';

export function whereOption(): Option {
  return new Option(
    '--where <column=values>',
    'only runs with one of these comma-separated values; repeatable',
  ).argParser((text, earlier: RunFilter[] = []) => [...earlier, parseFilter(text)]);
}

function parseFilter(text: string): RunFilter {
  const [, name, values = ''] = /^([^=]*)=(.*)$/.exec(text) ?? [];
  const column = filterColumns.find((known) => known === name?.trim());

  if (!column) {
    throw new InvalidArgumentError(`Give COLUMN=VALUE, with one of the columns ${filterColumns.join(', ')}.`);
  }

  return { column, values: values.split(',').map((value) => value.trim()) };
}
