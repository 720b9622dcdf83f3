let prefix = { time: 0, text: '' };
let processPart: string | undefined;
let sequence = 0;

/**
 * An id that is unique across machines, so that ledgers merge, and that sorts by time, so that new rows land at the
 * end of their table and a range of ids is a range of times.
 */
export function createId(time = Date.now()): string {
  if (prefix.time !== time) {
    processPart ??= randomDigits() + randomDigits();
    prefix = { time, text: firstIdAt(time) + processPart };
  }

  sequence = (sequence + 1) % 36 ** 4;

  return prefix.text + sequence.toString(36).padStart(4, '0');
}

/** Sorts before every id made at `time` or later, and after every earlier one. */
export function firstIdAt(time: number): string {
  return Math.max(0, time).toString(36).padStart(9, '0');
}

// Ids are not secrets, and loading `node:crypto` would add to the proxy's start.
function randomDigits(): string {
  return Math.floor(Math.random() * 36 ** 5)
    .toString(36)
    .padStart(5, '0');
}
