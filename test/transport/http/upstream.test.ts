import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { sendUpstream } from '../../../transport/http/upstream.ts';
import { serveHttp } from '../../support/http-server.ts';

/** A server that echoes each body but "die", and a connection to it that has been used and is kept. */
async function keepConnection() {
  const sockets = [];

  const { origin, received } = await serveHttp(({ body }, response) => {
    sockets.push(response.socket);

    return String(body) === 'die' ? response.destroy() : response.end(body);
  });

  const send = (word) => sendUpstream({ url: new URL(origin), method: 'POST', headers: [], body: Buffer.from(word) });
  const echo = async (word) => text(await send(word).answer);

  await echo('first');
  await nextTurn();

  return { send, echo, sockets, heard: () => received.map(({ body }) => String(body)) };
}

test.each(['destroy', 'resetAndDestroy'])(
  'a kept connection that was just closed (%s) fails no call',
  async (close) => {
    const { echo, sockets, heard } = await keepConnection();

    sockets[0][close]();

    expect(await echo('second')).toBe('second');
    expect(heard()).toEqual(['first', 'second']);
  },
);

test('a call that was written on a kept connection is not sent again', async () => {
  const { echo, sockets, heard } = await keepConnection();

  await expect(echo('die')).rejects.toThrow('ECONNRESET');

  expect(sockets[1]).toBe(sockets[0]);
  expect(heard()).toEqual(['first', 'die']);
});

test('a call that is given up before it is written never reaches the server', async () => {
  const { send, echo, heard } = await keepConnection();
  const { answer, abort } = send('unwanted');

  abort();
  await expect(answer).rejects.toThrow('No answer');
  await echo('third');

  expect(heard()).toEqual(['first', 'third']);
});

test('an https URL for a server without TLS gets that advice', async () => {
  const { port } = await serveHttp(() => undefined);
  const { answer } = sendUpstream({ url: new URL(`https://127.0.0.1:${port}`), method: 'GET', headers: [] });

  await expect(answer).rejects.toThrow('begin the URL with http://');
});
