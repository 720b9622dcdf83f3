import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A loopback server for the current test. `received` gathers its requests, each with its body. */
export async function serveHttp(handle, port = 0) {
  const received = [];

  const server = createServer(async (incoming, response) => {
    const { method, url, headers, rawHeaders } = incoming;
    const seen = { method, url, headers, rawHeaders, body: await buffer(incoming) };

    received.push(seen);
    await handle(seen, response);
  });

  function close() {
    server.closeAllConnections();

    return new Promise((resolve) => server.close(resolve));
  }

  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(close);

  return { origin: `http://127.0.0.1:${server.address().port}`, port: server.address().port, received, close };
}

/** Resolves when the headers arrive. Unlike `fetch`, it sends any header, and decodes and follows nothing. */
export async function openHttp(url, { method = 'POST', headers = {}, body, ...options } = {}) {
  const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
  const outgoing = request(url, { method, headers: { ...length, ...headers }, agent: false, ...options });
  const [response] = await once(outgoing.end(body), 'response');

  return response;
}

export async function sendHttp(url, options) {
  const response = await openHttp(url, options);
  const body = await buffer(response);

  return { status: response.statusCode, headers: response.headers, body, text: body.toString() };
}
