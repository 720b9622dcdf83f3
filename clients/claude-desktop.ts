import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentClient } from './agent-client.ts';
import { commonDialect } from './config/common-dialect.ts';
import { applicationFolder } from './config/folders.ts';

export const claudeDesktop: AgentClient = {
  id: 'claude-desktop',
  title: 'Claude Desktop',
  config: {
    ...commonDialect,
    userFiles: () =>
      [applicationFolder(), ...findPackagedFolders()].map((folder) =>
        join(folder, 'Claude', 'claude_desktop_config.json'),
      ),
    pathPattern: /\/claude_desktop_config\.json$/,
    referencePattern: undefined,
  },
};

/** Windows gives an MSIX install its own copy of the settings folder. */
function findPackagedFolders(): string[] {
  const packages = process.env.LOCALAPPDATA && join(process.env.LOCALAPPDATA, 'Packages');

  if (!packages || !existsSync(packages)) {
    return [];
  }

  return readdirSync(packages)
    .filter((name) => name.startsWith('Claude_'))
    .map((name) => join(packages, name, 'LocalCache', 'Roaming'));
}
