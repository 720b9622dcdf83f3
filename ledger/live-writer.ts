import { statSync } from 'node:fs';
import type { Database } from 'better-sqlite3';
import { errorMessage } from '../input/errors.ts';
import { warn } from '../input/terminal-text.ts';
import { connect, explainLedgerError, isLockError } from './connect.ts';
import { type Row, saveRows } from './save-rows.ts';
import { appendToSpool, takeInSpool } from './spool.ts';

const retryMs = 250;

/** Writes rows from the path of live traffic: it never waits for a lock and never throws. */
export class LiveWriter {
  readonly #path: string;
  readonly #warnings = new Set<string>();
  #database: Database | undefined;
  #inode: number | undefined;
  #nextConnectAt = 0;
  #hasSpooled = true;
  #retry: NodeJS.Timeout | undefined;

  constructor(path: string) {
    this.#path = path;
    this.#retryLater();
  }

  /** False if neither the ledger nor the spool could take the rows. */
  write(rows: readonly Row[]): boolean {
    return this.#attempt((database) => saveRows(database, rows)) || this.#spool(rows);
  }

  /** Lets go of a file that was deleted or replaced, as rows written to it would be seen by nobody. */
  dropReplacedFile(): boolean {
    const isReplaced = this.#database !== undefined && this.#readInode() !== this.#inode;

    if (isReplaced) {
      this.#disconnect();
    }

    return isReplaced;
  }

  /** Traffic is over by now, so this may wait up to `waitMs` for the lock. What stays spooled, the next command takes. */
  close(waitMs = 0): void {
    clearTimeout(this.#retry);

    if (this.#hasSpooled) {
      this.#disconnect();
      this.#nextConnectAt = 0;
      this.#attempt(takeInSpool, waitMs);
    }

    this.#disconnect();
  }

  #attempt(step: (database: Database) => void, waitMs = 0): boolean {
    try {
      const database = this.#database ?? this.#connect(waitMs);

      if (database) {
        step(database);
      }

      return database !== undefined;
    } catch (error) {
      if (!isLockError(error)) {
        this.#warnOnce(`${explainLedgerError(this.#path, error).message} Traffic goes on; rows go to a spool file.`);
      }

      return false;
    }
  }

  #connect(waitMs: number): Database | undefined {
    if (Date.now() < this.#nextConnectAt) {
      return undefined;
    }

    this.#nextConnectAt = Date.now() + retryMs / 5;
    this.#database = connect(this.#path, waitMs);
    this.#inode = this.#readInode();
    this.#nextConnectAt = 0;

    return this.#database;
  }

  #disconnect(): void {
    this.#database?.close();
    this.#database = undefined;
  }

  #readInode(): number | undefined {
    try {
      return statSync(this.#path).ino;
    } catch {
      return undefined;
    }
  }

  #spool(rows: readonly Row[]): boolean {
    try {
      appendToSpool(this.#path, rows);
    } catch (error) {
      this.#warnOnce(`Rows are being lost, as the spool file cannot be written either: ${errorMessage(error)}`);

      return false;
    }

    this.#hasSpooled = true;
    this.#retryLater();

    return true;
  }

  #retryLater(): void {
    this.#retry ??= setTimeout(() => {
      this.#retry = undefined;
      this.#hasSpooled = !this.#attempt(takeInSpool);

      if (this.#hasSpooled) {
        this.#retryLater();
      }
    }, retryMs).unref();
  }

  #warnOnce(message: string): void {
    if (!this.#warnings.has(message)) {
      this.#warnings.add(message);
      warn(message);
    }
  }
}
