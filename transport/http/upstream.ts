import { type ClientRequest, Agent as HttpAgent, type IncomingMessage, request as requestHttp } from 'node:http';
import { Agent as HttpsAgent, request as requestHttps } from 'node:https';
import { unescape as unescapeLeniently } from 'node:querystring';
import { flattenHeaders, type HeaderList, withHeaders } from './headers.ts';

interface UpstreamRequest {
  url: URL;
  method: string;
  headers: HeaderList;
  body?: Buffer | undefined;
}

interface UpstreamExchange {
  /** Settles when the answer's headers arrive. The error's message is fit to show: it holds only the URL's origin. */
  answer: Promise<IncomingMessage>;
  abort(): void;
}

const connectTimeoutMs = 10_000;

// `timeout` ends idle connections only. It lies below the 2 s after which gunicorn drops them, and the 5 s of Node and
// uvicorn, as a call sent on a dying connection cannot safely be sent again.
const agentOptions = { keepAlive: true, timeout: 1500 };
const httpAgent = new HttpAgent(agentOptions);
const httpsAgent = new HttpsAgent(agentOptions);

const remedies: [codes: RegExp, remedy: string][] = [
  [/ALTNAME/, 'Its certificate is for another name. Use that name in the URL.'],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, "Its certificate is out of date, or this machine's clock is wrong."],
  [/CERT|SIGNATURE/, 'To trust a private authority, set NODE_EXTRA_CA_CERTS.'],
  [/EPROTO|WRONG_VERSION/, 'Check that it speaks TLS, or begin the URL with http://.'],
];

/** Sends one request with exactly the given headers. Once connected, it waits for as long as the server takes. */
export function sendUpstream(upstream: UpstreamRequest): UpstreamExchange {
  let request = openRequest(upstream);
  let isAborted = false;

  const answer = new Promise<IncomingMessage>((resolve, reject) => {
    const fail = (cause: Error): void => reject(explainFailure(upstream.url, cause));

    function send(): void {
      request.on('response', resolve).on('error', fail).end(upstream.body);
    }

    function sendOrReconnect(): void {
      if (isAborted) {
        fail(new Error('cancelled'));
      } else if (request.socket?.writable && !request.socket.readableEnded) {
        send();
      } else {
        request.destroy();
        request = openRequest(upstream);
        sendWhenSure();
      }
    }

    function sendWhenSure(): void {
      if (request.reusedSocket) {
        // The server may have closed this connection since we last looked. Until we write, another will do as well.
        request.on('error', () => undefined);
        afterNextPoll(sendOrReconnect);
      } else {
        send();
      }
    }

    sendWhenSure();
  });

  function abort(): void {
    isAborted = true;
    request.destroy();
  }

  return { answer, abort };
}

function openRequest({ url, method, headers, body }: UpstreamRequest): ClientRequest {
  const isSecure = url.protocol === 'https:';
  const allHeaders = withHeaders(withHeaders(deriveHeaders(url), headers), describeBody(method, body));
  const options = { method, headers: flattenHeaders(allHeaders), agent: isSecure ? httpsAgent : httpAgent };
  const { origin, pathname, search } = url;
  const request = (isSecure ? requestHttps : requestHttp)(origin + pathname + search, options);

  limitConnecting(request, isSecure ? 'secureConnect' : 'connect');

  return request;
}

/** Node looks at its sockets between one round of immediates and the next. */
function afterNextPoll(callback: () => void): void {
  setImmediate(() => setImmediate(callback));
}

function deriveHeaders({ host, username, password }: URL): HeaderList {
  if (!username && !password) {
    return [['Host', host]];
  }

  const login = Buffer.from(unescapeLeniently(`${username}:${password}`));

  return [
    ['Host', host],
    ['Authorization', `Basic ${login.toString('base64')}`],
  ];
}

function describeBody(method: string, body: Buffer | undefined): HeaderList {
  return body?.length || method === 'POST' ? [['Content-Length', String(body?.length ?? 0)]] : [];
}

function limitConnecting(request: ClientRequest, connected: 'connect' | 'secureConnect'): void {
  request.once('socket', (socket) => {
    if (socket.connecting) {
      const giveUp = (): unknown => request.destroy(new Error(`no connection after ${connectTimeoutMs / 1000} s`));
      const timer = setTimeout(giveUp, connectTimeoutMs).unref();

      socket.once(connected, () => clearTimeout(timer));
    }
  });
}

function explainFailure(url: URL, cause: NodeJS.ErrnoException): Error {
  const [, remedy = 'Check that it is running, and that the URL is right.'] =
    remedies.find(([codes]) => codes.test(cause.code ?? '')) ?? [];

  return new Error(`No answer from the server at ${url.origin} (${cause.code ?? cause.message}). ${remedy}`, { cause });
}
