import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentClient } from './agent-client.ts';
import { commonDialect } from './config/common-dialect.ts';
import { applicationFolder } from './config/folders.ts';

export const vsCode: AgentClient = {
  id: 'vs-code',
  title: 'VS Code',
  config: {
    ...commonDialect,
    userFiles: () => [
      ...['Code', 'Code - Insiders'].map((edition) => join(applicationFolder(), edition, 'User', 'mcp.json')),
      join(homedir(), '.copilot', 'mcp-config.json'),
    ],
    pathPattern: /\/(\.vscode|\.copilot|Code[^/]*\/User)\//,
    findTables: () => [{ path: ['servers'] }, { path: ['mcp', 'servers'] }, { path: ['mcpServers'] }],
    findObstacle: ({ sandboxEnabled }) =>
      sandboxEnabled === true ? "it runs in VS Code's sandbox, where the proxy could not write its ledger" : undefined,
  },
};
