import { parseAnswer } from '../../../protocol/answer.ts';
import { type Fields, fieldsOf, type Message } from '../../../protocol/message.ts';
import { headerMismatchCode, MirroredHeaders } from '../../../protocol/mirrored-headers.ts';
import { Exchange } from './exchange.ts';
import { Rejection } from './rejection.ts';
import type { Remote } from './request.ts';
import { StreamableLink } from './streamable-link.ts';

const mostPages = 100;

/** Sends requests of the stateless revision, each with the headers that mirror its body. */
export class StatelessClient {
  readonly #remote: Remote;
  readonly #mirrored = new MirroredHeaders();

  constructor(remote: Remote) {
    this.#remote = remote;
  }

  async send(exchange: Exchange, message: Message): Promise<void> {
    if (message.method === 'tools/list') {
      exchange.onAnswer = (answer): void => this.#mirrored.learn(fieldsOf(parseAnswer(answer).result));
    }

    try {
      await this.#post(exchange, message);
    } catch (error) {
      const isMismatch = error instanceof Rejection && error.rpcError.code === headerMismatchCode;

      if (!isMismatch || message.method !== 'tools/call') {
        throw error;
      }

      // A client with a cached list calls tools whose schemas never passed here. The server did not act on the call.
      await this.#listTools(fieldsOf(message.params._meta)).catch(() => Promise.reject(error));
      await this.#post(exchange, message);
    }
  }

  #post(exchange: Exchange, message: Message): Promise<void> {
    return new StreamableLink(this.#remote).send(exchange, this.#mirrored.derive(message));
  }

  async #listTools({ progressToken: _unwanted, ...meta }: Fields): Promise<void> {
    let cursor: unknown;

    for (let page = 0; page === 0 || (typeof cursor === 'string' && page < mostPages); page += 1) {
      const request = { jsonrpc: '2.0', id: 'mcpmeter', method: 'tools/list', params: { _meta: meta, cursor } };
      const exchange = Exchange.unseen(JSON.stringify(request));

      exchange.onAnswer = (answer): void => {
        const result = fieldsOf(parseAnswer(answer).result);

        this.#mirrored.learn(result);
        cursor = result.nextCursor;
      };

      await Promise.all(exchange.messages.map((message) => this.#post(exchange, message)));
    }
  }
}
