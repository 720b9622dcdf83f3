import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

const fileName = '.judged-here';

/** The runs that had a verdict in this folder's review files when they were last read. */
export function readJudgedHere(folder: string): Set<string> {
  const path = join(folder, fileName);

  return new Set(existsSync(path) ? readFileSync(path, 'utf8').match(/\S+/g) : []);
}

export function saveJudgedHere(folder: string, ids: readonly string[]): void {
  if (existsSync(folder)) {
    writeFileAtomic.sync(join(folder, fileName), ids.join('\n'), { mode: 0o600 });
  }
}
