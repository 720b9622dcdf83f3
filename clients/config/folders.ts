import { homedir } from 'node:os';
import { join } from 'node:path';

export function xdgConfigFolder(): string {
  return process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
}

/** Where desktop applications keep their settings on this platform. */
export function applicationFolder(): string {
  if (process.platform === 'win32') {
    return process.env.APPDATA || join(homedir(), 'AppData', 'Roaming');
  }

  return process.platform === 'darwin' ? join(homedir(), 'Library', 'Application Support') : xdgConfigFolder();
}
