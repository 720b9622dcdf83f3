import { homedir } from 'node:os';
import { join } from 'node:path';
import type { JsonObject } from '../input/json-value.ts';
import type { AgentClient, ShownServer } from './agent-client.ts';
import { commonDialect } from './config/common-dialect.ts';

export const gemini: AgentClient = {
  id: 'gemini',
  title: 'Gemini CLI',
  config: {
    ...commonDialect,
    userFiles: () => [join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'settings.json')],
    pathPattern: /\/\.gemini\/|\/settings\.json$/,
    urlKeys: ['httpUrl', 'url'],
    referencePattern: /\$\{[^{}]+\}|\$[A-Za-z_]\w*/g,
  },
  modelView: {
    mcpName: 'gemini-cli-mcp-client',
    capabilities: { roots: { listChanged: true } },
    resultForm: 'text',
    shapeTools,
  },
};

function shapeTools({ name, tools }: ShownServer): JsonObject[] {
  return tools.map((tool) => ({
    name: `mcp_${name}_${tool.name}`,
    description: tool.description,
    parametersJsonSchema: tool.inputSchema,
  }));
}
