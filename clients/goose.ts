import { join } from 'node:path';
import { asObject, type JsonObject } from '../input/json-value.ts';
import type { AgentClient, ShownServer } from './agent-client.ts';
import { applicationFolder, xdgConfigFolder } from './config/folders.ts';
import { mapSubschemas } from './schema/subschemas.ts';

export const goose: AgentClient = {
  id: 'goose',
  title: 'goose',
  config: {
    userFiles: () => [join(findConfigFolder(), 'config.yaml')],
    pathPattern: /\.ya?ml$/,
    findTables: () => [{ path: ['extensions'] }],
    commandKey: 'cmd',
    urlKeys: ['uri'],
    commandType: 'stdio',
    describeRemote: (uri) => ({ type: 'streamable_http', uri }),
    readEnvironment: (entry) => asObject(entry.envs ?? entry.env),
    referencePattern: /\$\{[^{}]+\}|\$[A-Za-z_]\w*/g,
    keepsCommandLiteral: true,
  },
  modelView: {
    mcpName: 'goose-cli',
    capabilities: { roots: {}, sampling: {}, elicitation: {} },
    resultForm: 'text',
    shapeTools,
  },
};

function findConfigFolder(): string {
  if (process.env.GOOSE_PATH_ROOT) {
    return join(process.env.GOOSE_PATH_ROOT, 'config');
  }

  return process.platform === 'win32'
    ? join(applicationFolder(), 'Block', 'goose', 'config')
    : join(xdgConfigFolder(), 'goose');
}

function shapeTools({ name, tools }: ShownServer): JsonObject[] {
  return tools.map((tool) => ({
    type: 'function',
    function: {
      name: `${name.toLowerCase()}__${tool.name}`,
      description: tool.description,
      parameters: normalizeSchema(tool.inputSchema),
    },
  }));
}

function normalizeSchema(original: JsonObject): JsonObject {
  const { oneOf, ...schema } = mapSubschemas(original, normalizeSchema);

  if (oneOf !== undefined) {
    schema.anyOf ??= oneOf;
  }

  if (Array.isArray(schema.type)) {
    const types = schema.type.filter((type) => type !== 'null');

    schema.type = types.length === 1 ? types[0] : schema.type;
  }

  if (schema.type === 'object') {
    schema.properties ??= {};
    schema.required ??= [];
  }

  return schema;
}
