import type { ServerEvent } from '../events.ts';

const defaultRetryMs = 500;
const longestDelayMs = 30_000;
const mostRememberedIds = 10_000;

/** How far one event stream has been read, across the connections that carry it. */
export class StreamPosition {
  lastEventId: string | undefined;
  /** Reconnections in a row that failed. */
  failedAttempts = 0;

  readonly #seenIds = new Set<string>();
  #retryMs = defaultRetryMs;
  #isResumed = false;

  /** False for an event that the server is replaying. */
  advance({ id, retryMs }: ServerEvent): boolean {
    this.#retryMs = retryMs ?? this.#retryMs;

    if (!id) {
      return true;
    }

    if (this.#isResumed && this.#seenIds.has(id)) {
      return false;
    }

    this.lastEventId = id;
    this.failedAttempts = 0;
    this.#remember(id);

    return true;
  }

  /** The server closed the stream in good order, as one does that wants to be polled. */
  noteCleanEnd(): void {
    this.failedAttempts = 0;
  }

  /** Counts an attempt to reconnect, and says how long to wait before it. */
  nextDelayMs(): number {
    this.#isResumed = true;
    this.failedAttempts += 1;

    return Math.min(Math.max(this.#retryMs, 10) * 2 ** (this.failedAttempts - 1), longestDelayMs);
  }

  #remember(id: string): void {
    this.#seenIds.add(id);

    if (this.#seenIds.size > mostRememberedIds) {
      const [oldest = id] = this.#seenIds;

      this.#seenIds.delete(oldest);
    }
  }
}
