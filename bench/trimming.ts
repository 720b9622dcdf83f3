import { dirname, join } from 'node:path';
import { sumBy } from '../analysis/grouping.ts';
import { formatNumber } from '../analysis/text/numbers.ts';
import { type Cell, formatMarkdownTable } from '../analysis/text/table.ts';
import { print } from '../cli/output.ts';
import { connectServer, noRequestTimeout } from '../collectors/client/connect-server.ts';
import { measureResult, type ResultMeasure } from '../collectors/result.ts';
import { loadTokenizer } from '../collectors/tokens/tokenizer.ts';
import { measureTool } from '../collectors/tool-list.ts';
import type { Cluster } from '../harness/clusters/cluster.ts';
import { providers } from '../harness/clusters/providers.ts';
import { clientEnvironment, readClient } from '../harness/clusters/run-client.ts';
import { packagePath } from '../input/package-path.ts';
import { listServers, type Server } from './trimming/servers.ts';
import { listWorkloads, loggingPod, namespace } from './trimming/workloads.ts';

/** What a client received through the proxy. */
interface Received {
  tools: number;
  schemaTokens: number;
  results: ResultMeasure[];
}

const resultFlags = [['--compact'], ['--max-result-tokens', '2000']];
const startTimeoutMs = 180_000;

const tokenizer = await loadTokenizer('o200k_base');

export async function run(): Promise<void> {
  const servers = await listServers();
  const cluster = await providers.local.start(['pods']);
  const listRows: Cell[][] = [];
  const resultRows: Cell[][] = [];

  try {
    await startWorkloads(cluster);

    for (const server of servers) {
      const plain = await receive(cluster, server, []);

      listRows.push(await compareLists(cluster, server, plain));
      resultRows.push(...(await compareResults(cluster, server, plain)));
    }
  } finally {
    await cluster.stop();
  }

  print('Tool lists: tools, and o200k_base tokens for each model call. --tools keeps the tools called below.\n');
  print(formatMarkdownTable(['Server', 'No flag', '--read-only', '--tools', '--fix-schemas'], listRows));
  print('\nResults: o200k_base tokens of text, then of structuredContent where there is one.\n');
  print(formatMarkdownTable(['Server', 'Call', 'No flag', ...resultFlags.map((flags) => flags.join(' '))], resultRows));
}

/** Applied as people do it, which is what leaves the last-applied annotation. */
async function startWorkloads(cluster: Cluster): Promise<void> {
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: listWorkloads(cluster.images.busybox) });
  const wait = ['wait', '--namespace', namespace, '--timeout=180s'];

  await readClient(cluster, 'kubectl', ['apply', '--filename', '-'], { input });
  await readClient(cluster, 'kubectl', [...wait, '--for=jsonpath={.status.readyReplicas}=2', 'deployments', '--all']);
  await readClient(cluster, 'kubectl', [...wait, '--for=condition=Ready', `pod/${loggingPod}`]);
}

async function compareLists(cluster: Cluster, server: Server, plain: Received): Promise<Cell[]> {
  const used = server.calls.map(({ tool }) => tool).join(',');
  const lists = [plain];

  for (const flags of [['--read-only'], ['--tools', used], ['--fix-schemas']]) {
    lists.push(await receive(cluster, { ...server, calls: [] }, flags));
  }

  return [server.name, ...lists.map(({ tools, schemaTokens }) => `${tools}: ${formatNumber(schemaTokens)}`)];
}

async function compareResults(cluster: Cluster, server: Server, plain: Received): Promise<Cell[][]> {
  const sessions = [plain];

  for (const flags of resultFlags) {
    sessions.push(await receive(cluster, server, flags));
  }

  return server.calls.map(({ label }, index) => [
    server.name,
    label,
    ...sessions.map(({ results }) => {
      const forms = [results[index]?.result_tokens, results[index]?.structured_tokens];

      return forms.flatMap((tokens) => (typeof tokens === 'number' ? formatNumber(tokens) : [])).join(' / ');
    }),
  ]);
}

/** The SDK's client checks each result against its tool's output schema, and throws if it does not fit. */
async function receive(cluster: Cluster, { name, command, calls }: Server, flags: string[]): Promise<Received> {
  const ledger = join(dirname(cluster.kubeconfig), 'ledger.db');
  const proxy = [process.execPath, packagePath('dist/mcpmeter.js'), 'proxy', '--ledger', ledger, ...flags, '--'];
  const environment = clientEnvironment(cluster);
  const PATH = `${environment.PATH}:${dirname(process.execPath)}`;

  const { client, close } = await connectServer(
    { command: [...proxy, ...command], baseEnv: { ...environment, PATH, FASTMCP_CHECK_FOR_UPDATES: 'off' } },
    { signal: AbortSignal.timeout(startTimeoutMs) },
  );

  try {
    const { tools } = await client.listTools();
    const results: ResultMeasure[] = [];

    for (const { tool, args } of calls) {
      const result = await client.callTool({ name: tool, arguments: args }, { timeout: noRequestTimeout });

      if (result.isError) {
        throw new Error(`${name} failed at ${tool}: ${JSON.stringify(result.content)}`);
      }

      results.push(measureResult(result, tokenizer));
    }

    return {
      tools: tools.length,
      schemaTokens: sumBy(tools, (tool) => measureTool(tool, tokenizer).schema_tokens),
      results,
    };
  } finally {
    await close();
  }
}
