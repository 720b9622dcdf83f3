import { warn } from '../input/terminal-text.ts';
import { LiveWriter } from './live-writer.ts';
import type { Row } from './save-rows.ts';

/** Something whose present state can be saved, again each time that it changes. */
export interface Recordable {
  toRows(): Row[];
  /** Neither the ledger nor the spool could take its rows. */
  onLost?(): void;
}

const flushMs = 50;

/**
 * Saves what a proxy learns: at once where it must survive SIGKILL, else in batches.
 * It is the process's only writer, so a write before forwarding never finds the lock held by our own thread.
 */
export class Recorder {
  readonly #writer: LiveWriter;
  readonly #changed = new Set<Recordable>();
  readonly #parents = new Set<Recordable>();
  readonly #lost = new WeakSet<Recordable>();
  #timer: NodeJS.Timeout | undefined;
  #lostRecords = 0;

  constructor(ledgerPath: string) {
    this.#writer = new LiveWriter(ledgerPath);
  }

  /** Saves a record now, with its parent if that has changed. */
  saveNow(record: Recordable, parent: Recordable): void {
    // After a quiet spell; in a busy one, each flush looks.
    if (!this.#timer) {
      this.#checkFile();
    }

    const rows = record.toRows();
    const hasParentChanged = this.#changed.delete(parent);

    if (!this.#writer.write(hasParentChanged ? [...parent.toRows(), ...rows] : rows)) {
      this.saveSoon(record);
      this.saveSoon(parent);
    }
  }

  saveSoon(record: Recordable): void {
    this.#changed.add(record);
    this.#timer ??= setTimeout(() => this.#flush(), flushMs);
  }

  /** Marks a record that others refer to, so that it is saved again if the ledger is deleted under us. */
  keep(parent: Recordable): void {
    this.#parents.add(parent);
    this.saveSoon(parent);
  }

  release(parent: Recordable): void {
    this.#parents.delete(parent);
    this.saveSoon(parent);
  }

  close(waitMs: number): void {
    this.#flush();
    this.#writer.close(waitMs);

    if (this.#lostRecords > 0) {
      warn(`${this.#lostRecords} rows could not be recorded. Run mcpmeter doctor.`);
    }
  }

  #flush(): void {
    this.#checkFile();
    clearTimeout(this.#timer);
    this.#timer = undefined;

    const records = [...this.#changed];

    this.#changed.clear();

    if (records.length > 0 && !this.#writer.write(records.flatMap((record) => record.toRows()))) {
      this.#countLoss(records);
    }
  }

  #countLoss(records: Recordable[]): void {
    for (const record of records) {
      if (!this.#lost.has(record)) {
        this.#lostRecords += 1;
        this.#lost.add(record);
        record.onLost?.();
      }
    }

    // They go with the next write, and so carry the count of the loss into the ledger if it comes back.
    this.#markParents();
  }

  #checkFile(): void {
    if (this.#writer.dropReplacedFile()) {
      this.#markParents();
    }
  }

  #markParents(): void {
    for (const parent of this.#parents) {
      this.#changed.add(parent);
    }
  }
}
