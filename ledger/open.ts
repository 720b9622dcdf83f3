import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite, { type Database } from 'better-sqlite3';
import { warn } from '../input/terminal-text.ts';
import { connect, explainLedgerError, inspect } from './connect.ts';
import { ledgerVersion, migrate } from './migrate.ts';
import { findSpoolFiles, takeInSpool } from './spool.ts';

export type Ledger = Database;

const writerWaitMs = 15_000;
const readerWaitMs = 2_000;

/** For commands that write and can wait for a lock. Creates the ledger, and takes in spooled rows. */
export function openLedger(path: string, waitMs = writerWaitMs): Ledger {
  let ledger: Ledger | undefined;

  try {
    ledger = connect(path, waitMs);
    takeInSpool(ledger);

    return ledger;
  } catch (error) {
    ledger?.close();
    throw explainLedgerError(path, error);
  }
}

/** A read-only connection, with spooled rows taken in first. A ledger that does not exist reads as an empty one. */
export function readLedger(path: string): Ledger {
  try {
    catchUp(path);

    return existsSync(path) ? new Sqlite(path, { readonly: true, timeout: readerWaitMs }) : createEmptyLedger();
  } catch (error) {
    throw explainLedgerError(path, error);
  }
}

/** Migrates the ledger and takes in its spool, if either is due. A reader that stays open calls this now and then. */
function catchUp(path: string): void {
  const exists = existsSync(path);
  const isCurrent = exists && inspect(path, readerWaitMs) === ledgerVersion;
  const hasSpool = existsSync(dirname(path)) && findSpoolFiles(path).length > 0;

  if (!isCurrent && (exists || hasSpool)) {
    openLedger(path).close();
  } else if (hasSpool) {
    try {
      openLedger(path, readerWaitMs).close();
    } catch (error) {
      warn(`Some rows wait in a spool file and are not shown. ${explainLedgerError(path, error).message}`);
    }
  }
}

function createEmptyLedger(): Ledger {
  const ledger = new Sqlite(':memory:');

  migrate(ledger);
  ledger.pragma('query_only = ON');

  return ledger;
}
