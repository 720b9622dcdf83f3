import { type ClientRequest, Agent as HttpAgent, type IncomingMessage, request as requestHttp } from 'node:http';
import { Agent as HttpsAgent, request as requestHttps } from 'node:https';
import { unescape as unescapeLeniently } from 'node:querystring';
import { flattenHeaders, type HeaderList, withHeaders } from './headers.ts';

export interface UpstreamRequest {
  url: URL;
  method: string;
  headers: HeaderList;
  body?: Buffer | undefined;
}

export interface UpstreamExchange {
  /** Settles when the answer's headers arrive. The error's message is fit to show: it holds only the URL's origin. */
  answer: Promise<IncomingMessage>;
  abort(): void;
}

const connectTimeoutMs = 10_000;

// `timeout` ends idle connections only. It lies well below the 5 s after which Node and uvicorn servers drop them, as
// a call sent on a dying connection cannot safely be sent again.
const agentOptions = { keepAlive: true, timeout: 2000 };
const httpAgent = new HttpAgent(agentOptions);
const httpsAgent = new HttpsAgent(agentOptions);

/** Sends one request with exactly the given headers. Once connected, it waits for as long as the server takes. */
export function sendUpstream({ url, method, headers, body }: UpstreamRequest): UpstreamExchange {
  const isSecure = url.protocol === 'https:';
  const allHeaders = withHeaders(withHeaders(deriveHeaders(url), headers), describeBody(method, body));
  const options = { method, headers: flattenHeaders(allHeaders), agent: isSecure ? httpsAgent : httpAgent };
  const { origin, pathname, search } = url;
  const request = (isSecure ? requestHttps : requestHttp)(origin + pathname + search, options);

  const answer = new Promise<IncomingMessage>((resolve, reject) => {
    request.on('response', resolve);
    request.on('error', (cause) => reject(explainFailure(url, cause)));
  });

  limitConnecting(request);
  request.end(body);

  return { answer, abort: () => request.destroy() };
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

function limitConnecting(request: ClientRequest): void {
  request.once('socket', (socket) => {
    if (socket.connecting) {
      const giveUp = (): unknown => request.destroy(new Error(`no connection after ${connectTimeoutMs / 1000} s`));
      const timer = setTimeout(giveUp, connectTimeoutMs).unref();

      socket.once('connect', () => clearTimeout(timer));
    }
  });
}

function explainFailure(url: URL, cause: NodeJS.ErrnoException): Error {
  const remedy = /CERT|SIGNATURE/.test(cause.code ?? '')
    ? 'To trust a private authority, set NODE_EXTRA_CA_CERTS.'
    : 'Check that it is running, and that the URL is right.';

  return new Error(`No answer from the server at ${url.origin} (${cause.code ?? cause.message}). ${remedy}`, { cause });
}
