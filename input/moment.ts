const unitMs = new Map([
  ['s', 1000],
  ['m', 60_000],
  ['h', 3_600_000],
  ['d', 86_400_000],
  ['w', 604_800_000],
]);

const age = /^(\d{1,9}(?:\.\d+)?)\s*(s|m|h|d|w)(?:ec|econd|in|inute|r|our|ay|eek)?s?(?<!ms)$/i;
const isoTime = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)\s*(Z|[+-]\d\d:?\d\d)?)?$/i;

/** The time that an age (`90m`, `7d`) or an ISO 8601 date or time names. Without a zone it is UTC, as in the ledger. */
export function parseMoment(text: string, now = Date.now()): number | undefined {
  const [, amount, unit = ''] = age.exec(text.trim()) ?? [];
  const ms = unitMs.get(unit.toLowerCase());

  if (ms) {
    return Math.max(0, Math.round(now - Number(amount) * ms));
  }

  const [, date = '', clock = '00:00', zone = 'Z'] = isoTime.exec(text.trim()) ?? [];
  const time = Date.parse(`${date}T${clock}${zone.toUpperCase()}`);

  // `Date` would take February 30 for a day in March.
  return Number.isNaN(time) || !new Date(date).toISOString().startsWith(date) ? undefined : Math.max(0, time);
}
