import { statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** Where the user's PATH, or the administrator's usual folders, have a program. */
export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), '/usr/sbin', '/sbin'];

  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    const stats = statSync(path);

    return stats.isFile() && (stats.mode & 0o111) !== 0;
  } catch {
    return false;
  }
}
