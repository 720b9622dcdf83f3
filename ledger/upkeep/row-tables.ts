import type { Ledger } from '../open.ts';

export function listRowTables(ledger: Ledger): string[] {
  return ledger
    .prepare<[], string>("SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name GLOB '*_rows'")
    .pluck()
    .all();
}

/** Tables are private, so users are told of `calls` and `bodies`. */
export function labelTable(table: string): string {
  return table.replace(/y_rows$/, 'ies').replace(/_rows$/, 's');
}
