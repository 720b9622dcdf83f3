import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

/**
 * Serves both eras: over stdio, or with `--http` on a loopback port, whose URL it prints.
 * `createMcpServer` is given the HTTP handler's notifier, as a stateless server cannot reach its listeners itself.
 */
export function serveSdk2(createMcpServer) {
  if (!process.argv.includes('--http')) {
    return serveStdio(() => createMcpServer(undefined));
  }

  const stateless = createMcpHandler(() => createMcpServer(stateless.notify), { legacy: 'reject' });
  const sessions = new Map();

  async function serveSession(request) {
    const id = request.headers.get('mcp-session-id');

    if (id) {
      return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    }

    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (created) => sessions.set(created, transport),
      onsessionclosed: (closed) => sessions.delete(closed),
    });

    await createMcpServer(undefined).connect(transport);

    return transport.handleRequest(request);
  }

  async function fetch(request) {
    const refusal = hostHeaderValidationResponse(request, localhostAllowedHostnames());

    return refusal ?? ((await isLegacyRequest(request)) ? serveSession(request) : stateless.fetch(request));
  }

  const server = createServer(toNodeHandler({ fetch }));

  server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
}
