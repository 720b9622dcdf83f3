import type { Message } from '../../../protocol/message.ts';
import { readStatelessRevision } from '../../../protocol/meta.ts';
import { listCancelledIds } from '../../../protocol/owed-answers.ts';
import { type Deliver, Exchange } from './exchange.ts';
import { HandshakeClient } from './handshake-client.ts';
import type { Remote } from './request.ts';
import { StatelessClient } from './stateless-client.ts';

export interface Failure {
  error: unknown;
  /** The requests that will get no answer from the server, by the source text of their ids. */
  ids: string[];
}

/** A server behind HTTP, in any revision, for a client that has only messages to give. It never rewrites one. */
export class RemoteServer {
  readonly #deliver: Deliver;
  readonly #handshakeClient: HandshakeClient;
  readonly #statelessClient: StatelessClient;
  readonly #open = new Set<Exchange>();

  constructor(remote: Remote, deliver: Deliver) {
    this.#deliver = deliver;
    this.#handshakeClient = new HandshakeClient(remote, deliver);
    this.#statelessClient = new StatelessClient(remote);
  }

  /** Resolves when nothing more is owed for `body`, which holds `messages`; to a failure if it came to that. */
  async send(body: Buffer, messages: Message[]): Promise<Failure | undefined> {
    const isHandled = listCancelledIds(messages).map((id) => this.#cancel(id));

    if (messages.length === 1 && isHandled[0]) {
      return undefined;
    }

    const exchange = new Exchange(body, messages, this.#deliver);
    const stateless = findStatelessRequest(exchange);

    this.#open.add(exchange);

    try {
      await (stateless ? this.#statelessClient.send(exchange, stateless) : this.#handshakeClient.send(exchange));

      return undefined;
    } catch (error) {
      return exchange.aborter.signal.aborted ? undefined : { error, ids: exchange.owed.takeAll() };
    } finally {
      this.#open.delete(exchange);
    }
  }

  async close(): Promise<void> {
    for (const { aborter } of this.#open) {
      aborter.abort();
    }

    await this.#handshakeClient.close();
  }

  /** True if that is all there is to do: a stateless request is cancelled by closing its stream, not by a message. */
  #cancel(id: string): boolean {
    const exchange = [...this.#open].find(({ owed }) => owed.has(id));

    exchange?.stopWaiting(id);

    if (exchange && findStatelessRequest(exchange)) {
      exchange.aborter.abort();

      return true;
    }

    return false;
  }
}

function findStatelessRequest({ messages }: Exchange): Message | undefined {
  const [message] = messages;

  return messages.length === 1 && message && readStatelessRevision(message.params) !== undefined ? message : undefined;
}
