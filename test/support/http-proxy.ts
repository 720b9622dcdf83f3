import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { openHttp, sendHttp } from './http-server.ts';
import { mcpmeterPath, query } from './mcpmeter.ts';
import { cleanEnvironment, scratchFolder } from './scratch.ts';
import { eventually, statelessMeta } from './stdio-proxy.ts';

const mcpHeaders = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
export const eventStream = { 'content-type': 'text/event-stream' };

export const initialize = {
  jsonrpc: '2.0',
  id: 0,
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'tester', version: '1' } },
};

export const textResult = (id, text = 'ok') => ({ jsonrpc: '2.0', id, result: { content: [{ type: 'text', text }] } });
export const asEvent = (message, id) => `${id ? `id: ${id}\n` : ''}data: ${JSON.stringify(message)}\n\n`;

export function readEvents(text) {
  return Array.from(text.matchAll(/^data: ?(.+)$/gm), ([, data]) => JSON.parse(data));
}

/** A stateless tool call and its headers, as the arguments of `post`. */
export function statelessCall(id, name, args = {}, meta = {}) {
  const params = { name, arguments: args, _meta: { ...statelessMeta, ...meta } };

  return [
    { jsonrpc: '2.0', id, method: 'tools/call', params },
    { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': name },
  ];
}

export function respondJson(response, message, headers = {}, status = 200) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(message));
}

/** Gathers what a stream says. */
export function gather(stream) {
  let text = '';

  stream.setEncoding('utf8').on('error', () => stream.destroy());
  stream.on('data', (chunk) => {
    text += chunk;
  });

  return () => text;
}

/** Starts a server that prints its URL: for the current test, unless `atEnd` says when to end it. */
export async function startHttpServer(path, flag = '--http', atEnd = onTestFinished) {
  const child = spawn(process.execPath, [path, flag], { stdio: ['ignore', 'pipe', 'inherit'] });

  atEnd(() => void child.kill());

  const [url] = await once(createInterface({ input: child.stdout }), 'line');

  return url;
}

/** The built proxy with `flags`, which name its server. */
export function spawnProxy(flags, env = {}) {
  const home = scratchFolder();
  const ledger = join(home, 'ledger.db');
  const args = [mcpmeterPath, 'proxy', '--ledger', ledger, ...flags];
  const child = spawn(process.execPath, args, { cwd: home, env: cleanEnvironment(home, env) });
  const exited = once(child, 'close').then(([code]) => code);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);

    return exited;
  };

  onTestFinished(() => stop());

  return {
    child,
    home,
    exited,
    stop,
    stderr: gather(child.stderr),
    send: (message) => child.stdin.write(`${toText(message)}\n`),
    nextLine: async () => (await lines.next()).value,
    next: async () => JSON.parse((await lines.next()).value),
    query: (sql) => query(ledger, sql),
    toolCalls: () => query(ledger, "SELECT * FROM calls WHERE method = 'tools/call' ORDER BY id"),
  };
}

export async function listenProxy(flags, env) {
  const proxy = spawnProxy(['--listen', '0', ...flags], env);
  const [url, origin] = await eventually(
    () => /(http:\S+)\/mcp/.exec(proxy.stderr()) ?? Promise.reject(proxy.stderr()),
  );
  const describe = (message, headers, more) => ({
    body: toText(message),
    headers: { ...mcpHeaders, ...headers },
    ...more,
  });

  return {
    ...proxy,
    url,
    origin,
    post: (message, headers, more) => sendHttp(url, describe(message, headers, more)),
    open: (message, headers) => openHttp(url, describe(message, headers)),
    get: (headers) => openHttp(url, { method: 'GET', headers: { accept: 'text/event-stream', ...headers } }),
  };
}

function toText(message) {
  return typeof message === 'string' || Buffer.isBuffer(message) ? message : JSON.stringify(message);
}
