import { Agent, type OutgoingHttpHeaders, request as requestHttp } from 'node:http';
import { text } from 'node:stream/consumers';
import type { BenchClient } from '../relay/client.ts';
import type { Listening } from './stage.ts';

/** One connection to a listener's /mcp. It keeps the session that it is given, and reads answers without parsing them. */
export function connectHttp({ pid, origin }: Listening, extraHeaders: OutgoingHttpHeaders = {}): BenchClient {
  const agent = new Agent({ keepAlive: true, timeout: 3000 });
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    ...extraHeaders,
  };
  let id = 0;

  const request: BenchClient['request'] = (method, params) => {
    id += 1;

    const body = JSON.stringify({ jsonrpc: '2.0', id, method, params });
    const start = performance.now();

    return new Promise((resolve, reject) => {
      const outgoing = requestHttp(`${origin}/mcp`, { method: 'POST', agent, headers }, (answer) => {
        const session = answer.headers['mcp-session-id'];

        Object.assign(headers, session && { 'mcp-session-id': session });

        if (answer.statusCode === 200) {
          answer.resume().on('end', () => resolve(performance.now() - start));
        } else {
          text(answer).then((problem) => reject(new Error(`HTTP ${answer.statusCode}: ${problem}`)), reject);
        }
      });

      outgoing.on('error', reject).end(body);
    });
  };

  return { pid, request, close: async () => agent.destroy() };
}
