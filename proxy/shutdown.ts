import { setTimeout as delay } from 'node:timers/promises';

export interface StopSignal {
  /** Settles at the first SIGTERM, SIGINT or SIGHUP. */
  received: Promise<NodeJS.Signals>;
  /** Settles when waiting must stop, so that the last save still ends within 1.5 s of the signal. */
  deadline: Promise<void>;
}

/** How long the last counts may take at an end that no signal hurries. */
export const maxCountingMs = 15_000;

const signals = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;
const waitAfterSignalMs = 900;

/** The handlers stay, since goose signals twice. */
export function watchStopSignals(): StopSignal {
  const received = new Promise<NodeJS.Signals>((resolve) => {
    for (const signal of signals) {
      process.on(signal, () => resolve(signal));
    }
  });

  // goose does not wait for us, and may take our stderr with it.
  process.stderr.on('error', () => process.stderr.destroy());

  return { received, deadline: received.then(() => delay(waitAfterSignalMs)) };
}
