import { copyFileSync, existsSync, lstatSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A path from another machine's ledger is followed only down into `runs`. */
const runFilePath = /^runs([\\/](?!\.\.[\\/])[^\\/]+)+[\\/]run\.json$/;

/** Copies the `run.json` files that lie beside one ledger and are missing beside another. Gives their number. */
export function copyRunFiles(paths: readonly string[], from: string, to: string): number {
  const due = paths
    .filter((path) => runFilePath.test(path))
    .filter((path) => lstatSync(join(from, path), { throwIfNoEntry: false })?.isFile() && !existsSync(join(to, path)));

  for (const path of due) {
    const copy = join(to, path);

    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    copyFileSync(join(from, path), `${copy}.part`);
    renameSync(`${copy}.part`, copy);
  }

  return due.length;
}
