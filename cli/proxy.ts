import type { Command } from 'commander';
import { BadInput } from '../input/errors.ts';
import { loadSettings, type ProxyOptions } from '../proxy/settings.ts';
import { watchStopSignals } from '../proxy/shutdown.ts';
import { startServer } from '../transport/server-process.ts';
import { addExamples } from './options.ts';
import { addProxyOptions } from './proxy-options.ts';

export function define(command: Command): void {
  addProxyOptions(command)
    .usage('[options] -- COMMAND...')
    .argument('[command...]', 'the server to start, with its arguments')
    .passThroughOptions()
    .action(runProxy);

  addExamples(command, [
    'mcpmeter proxy -- kubernetes-mcp-server --toolsets core,config',
    'mcpmeter proxy --policy production --enforce -- kubernetes-mcp-server',
  ]);
}

async function runProxy(command: string[], options: ProxyOptions): Promise<void> {
  if (!command[0]) {
    throw new BadInput('Name the server after --, as in: mcpmeter proxy -- kubernetes-mcp-server');
  }

  const settings = await loadSettings(options);
  const stop = watchStopSignals();
  const server = await startServer(command);

  // The server boots while the rest loads.
  const { createRuntime } = await import('../proxy/runtime.ts');
  const { relayStdio } = await import('../proxy/stdio/relay.ts');

  process.exit(await relayStdio({ server, command }, createRuntime(settings), stop));
}
