// A stdio MCP server that does what its calls tell it to. Its one argument is JSON:
// {log, tools, pageSize, instructions, serverName, banner, stubborn, resultLast}.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';

const config = JSON.parse(process.argv[2] ?? '{}');
const serverInfo = { name: config.serverName ?? 'mock', version: '1.2.3' };
let tools = config.tools ?? [];
let lastWrite = Promise.resolve();

if (config.stubborn) {
  process.on('SIGTERM', () => console.error('ignoring SIGTERM'));
  setInterval(() => undefined, 1000);
}

process.stdout.write(config.banner ?? '');

createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY }).on('line', async (line) => {
  if (config.log) {
    appendFileSync(config.log, `${line}\n`);
  }

  if (line.startsWith('[')) {
    const answers = await Promise.all(JSON.parse(line).map((request) => answer(request, JSON.stringify(request.id))));

    send(`[${answers.filter(Boolean).join(', ')}]\n`);
  } else if (line.startsWith('{')) {
    const request = JSON.parse(line);
    const text = await answer(request, /"id":("[^"]*"|[\d.]+)/.exec(line)?.[1]);

    send(text ? `${text}\n` : '', request.params?.arguments?.writeSize);
  }
});

function send(text, writeSize = Number.POSITIVE_INFINITY) {
  const bytes = Buffer.from(text);

  lastWrite = lastWrite.then(async () => {
    for (let start = 0; start < bytes.length; start += writeSize) {
      await new Promise((resolve) => process.stdout.write(bytes.subarray(start, start + writeSize), resolve));
      await (writeSize === 1 ? delay(1) : undefined);
    }
  });
}

async function answer({ method, params = {} }, id) {
  const order = { ...params.arguments, ...params.order };

  if (id === undefined || order.silent) {
    return undefined;
  }

  await (order.delayMs ? delay(order.delayMs) : undefined);
  tools = order.tools ?? tools;

  if (order.exit !== undefined) {
    process.stdout.write(order.lastWords ?? '', () => process.exit(order.exit));

    return undefined;
  }

  if (order.error) {
    return `{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify(order.error)}}`;
  }

  const result = order.raw ?? JSON.stringify(order.result ?? resultOf(method, params, order));
  const before = order.before ? `${JSON.stringify(order.before)}\n` : '';

  return config.resultLast
    ? `${before}{"jsonrpc":"2.0","id":${id},"result":${result}}`
    : `${before}{"result":${result},"jsonrpc":"2.0","id":${id}}`;
}

function resultOf(method, params, order) {
  if (method === 'initialize') {
    return { protocolVersion: params.protocolVersion, capabilities: {}, serverInfo, instructions: config.instructions };
  }

  if (method === 'tools/list') {
    const start = Number(params.cursor ?? 0);
    const end = start + (config.pageSize ?? tools.length);

    return { tools: tools.slice(start, end), nextCursor: end < tools.length ? String(end) : undefined };
  }

  return { content: [{ type: 'text', text: order.describeProcess ? describeProcess(order) : textOf(order) }] };
}

function textOf({ text = 'ok', repeat = 1, reversed }) {
  return reversed ? [...reversed].reverse().join('') : text.repeat(repeat);
}

function describeProcess({ spawnDetached }) {
  const child = spawnDetached ? spawn('sleep', ['300'], { detached: true, stdio: 'ignore' }) : undefined;

  child?.unref();

  return JSON.stringify({ pid: process.pid, childPid: child?.pid, cwd: process.cwd(), env: process.env });
}
