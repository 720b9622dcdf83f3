import { InvalidArgumentError } from 'commander';
import { parseMoment } from '../input/moment.ts';

/** An argument parser for an age or a date, giving milliseconds since 1970. */
export function moment(text: string): number {
  const time = parseMoment(text);

  if (time === undefined || new Date(time).getUTCFullYear() > 3000) {
    throw new InvalidArgumentError(
      'Give an age such as 90m, 24h or 7d, or a date such as 2026-12-01 or 2026-12-01T09:30Z.',
    );
  }

  return time;
}
