import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';

export async function listenOnLoopback(): Promise<{ server: Server; port: number }> {
  const server = createServer().listen(0, '127.0.0.1');

  await once(server, 'listening');

  return { server, port: (server.address() as AddressInfo).port };
}
