interface ReadyServer {
  command: string[];
  env?: Record<string, string>;
  /** How to put its program on the PATH. */
  install: string;
}

/**
 * Servers that an experiment can name without spelling out their commands. Each has the name of its profile, which
 * holds its read-only switch. None is started by `npx` or `uvx`: each run has a new home, and would download it again.
 */
const readyServers = {
  azure: {
    command: ['mcp-kubernetes', '--access-level', 'readwrite'],
    env: { KUBERNETES_MCP_COLLECT_TELEMETRY: 'false' },
    install: 'take a release from https://github.com/Azure/mcp-kubernetes',
  },
  containers: {
    command: ['kubernetes-mcp-server'],
    install: 'npm install --global kubernetes-mcp-server@0.0.67',
  },
  flux159: {
    command: ['mcp-server-kubernetes'],
    install: 'npm install --global mcp-server-kubernetes@4.1.7',
  },
  'mcp-kubernetes-ro': {
    command: ['mcp-kubernetes-ro'],
    install: 'npm install --global @patrickdappollonio/mcp-kubernetes-ro',
  },
  'reza-gholizade': {
    command: ['k8s-mcp-server', '-mode', 'stdio'],
    install: 'build it from https://github.com/reza-gholizade/k8s-mcp-server',
  },
  rohitg00: {
    command: ['kubectl-mcp-serve', 'serve', '--transport', 'stdio'],
    install: "uv tool install kubectl-mcp-server==1.24.0 --with 'mcp<2'",
  },
} satisfies Record<string, ReadyServer>;

type ReadyServerName = keyof typeof readyServers;

export const readyServerNames = Object.keys(readyServers) as ReadyServerName[];

export function findReadyServer(name: ReadyServerName): ReadyServer {
  return readyServers[name];
}
