import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type FastifyInstance, fastify } from 'fastify';
import { createForeignCheck } from './foreign-request.ts';

export interface ListenAddress {
  host: string;
  port: number;
  /** Names by which clients may reach the listener, beside the machine's own. */
  allowedHosts?: readonly string[];
}

export interface Listener {
  /** As in `http://127.0.0.1:8080`, with the port that was really bound. */
  origin: string;
  /** Stops listening, and cuts the connections that are still open. */
  close(): Promise<void>;
}

const remedies = new Map([
  ['EADDRINUSE', 'the port is in use. Choose another, or 0 for any free one'],
  ['EACCES', 'permission denied. Choose a port above 1023'],
  ['EADDRNOTAVAIL', 'this machine has no such address'],
  ['ENOTFOUND', 'no such host'],
  ['EAI_AGAIN', 'no such host'],
]);

/** Serves the routes that `addRoutes` adds. A request with a foreign `Host` or `Origin` gets 403 and reaches none. */
export async function listen(address: ListenAddress, addRoutes: (app: FastifyInstance) => void): Promise<Listener> {
  const app = fastify({ forceCloseConnections: true });
  const findForeign = createForeignCheck(address.host, address.allowedHosts ?? []);

  app.addHook('onRequest', (request, reply, done) => {
    const foreign = findForeign(request.headers);

    if (foreign) {
      reply.code(403).type('text/plain').send(`mcpmeter: this listener does not answer to that ${foreign} header.\n`);
    } else {
      done();
    }
  });

  addRoutes(app);

  const host = address.host.includes(':') ? `[${address.host}]` : address.host;

  await app.listen({ host: address.host, port: address.port }).catch((cause: NodeJS.ErrnoException) => {
    const reason = remedies.get(cause.code ?? '') ?? cause.message;

    throw new Error(`Cannot listen on ${host}:${address.port}: ${reason}.`, { cause });
  });

  const { port } = app.server.address() as AddressInfo;

  return { origin: `http://${host}:${port}`, close: () => app.close() };
}

/** Hands every request to `handle` with its body unread, whatever its method, path or content type. */
export function listenRaw(
  address: ListenAddress,
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<Listener> {
  return listen(address, (app) => {
    app.addHook('onRequest', (request, reply, done) => {
      reply.hijack();
      handle(request.raw, reply.raw).catch((error: unknown) => answerFault(reply.raw, error));
      done();
    });
  });
}

function answerFault(response: ServerResponse, error: unknown): void {
  if (response.headersSent) {
    response.destroy();

    return;
  }

  response.writeHead(500, { 'content-type': 'text/plain' });
  response.end(`mcpmeter: ${error instanceof Error ? error.message : String(error)}\n`);
}
