import type { IncomingMessage } from 'node:http';
import { fieldsOf, type Message } from '../../../protocol/message.ts';
import { readStatelessRevision } from '../../../protocol/meta.ts';
import { headerMismatchCode, MirroredHeaders } from '../../../protocol/mirrored-headers.ts';
import { OwedAnswers } from '../../../protocol/owed-answers.ts';
import { readHeader } from '../../../transport/http/headers.ts';
import { Reply } from '../../../transport/http/server/reply.ts';
import { acknowledge, HttpRefusal, whenClosed } from '../../../transport/http/server/respond.ts';
import { readTraceHeaders } from '../read-request.ts';
import { findStatelessKey, type SessionTable } from '../session-table.ts';
import type { Post } from './post.ts';
import type { ProcessPool } from './process-pool.ts';
import { SharedServer } from './shared-server.ts';

const firstStatelessRevision = '2026-07-28';
const invalidParams = -32_602;

/** Serves the stateless revision from one process, which is started when needed. */
export class StatelessEndpoint {
  readonly #pool: ProcessPool;
  readonly #sessions: SessionTable;
  readonly #rewrites: boolean;
  readonly #mirrored = new MirroredHeaders();
  #shared: SharedServer | undefined;
  #starting: Promise<SharedServer> | undefined;

  constructor(pool: ProcessPool, sessions: SessionTable, rewrites: boolean) {
    this.#pool = pool;
    this.#sessions = sessions;
    this.#rewrites = rewrites;
  }

  async post({ request, response, text }: Post, message: Message): Promise<void> {
    const { id, method } = message;

    // The revision has no notifications to a server, and one that names an id could reach another client's request.
    if (id === undefined || method === undefined) {
      return acknowledge(response, undefined);
    }

    this.#checkEnvelope(message, (name) => readHeader(request, name));

    const shared = await this.#findServer();

    shared.server.checkRoom();

    const lease = this.#sessions.lease(findStatelessKey(request, message));
    const session = lease.session.forRequest(readTraceHeaders(request), { hasOwnIds: true });
    const admission = session.fromClient(text);

    if (!admission.forward) {
      lease.release();

      return acknowledge(response, admission.reply);
    }

    const reply = new Reply(request, response, { owed: new OwedAnswers([message]), isBatch: false });

    const onEnd = (): void => {
      lease.release();
      shared.server.idle.release();
    };

    shared.server.idle.hold();
    whenClosed(response, shared.send({ id, message, session, reply, onEnd }));
  }

  #checkEnvelope(message: Message, header: (lowerName: string) => string | undefined): void {
    const { _meta: meta } = message.params;

    if (
      readStatelessRevision(message.params) === undefined ||
      !fieldsOf(meta)['io.modelcontextprotocol/clientCapabilities']
    ) {
      throw new HttpRefusal(
        400,
        invalidParams,
        'A stateless request needs protocolVersion and clientCapabilities in _meta.',
      );
    }

    const mismatch = this.#mirrored.findMismatch(message, header);

    if (mismatch !== undefined) {
      throw new HttpRefusal(400, headerMismatchCode, `The ${mismatch} header is missing, or disagrees with the body.`);
    }
  }

  async #findServer(): Promise<SharedServer> {
    if (this.#shared?.server.isEnding === false) {
      return this.#shared;
    }

    this.#starting ??= this.#pool.start().then((server) => new SharedServer(server, this.#mirrored, this.#rewrites));

    try {
      this.#shared = await this.#starting;

      return this.#shared;
    } finally {
      this.#starting = undefined;
    }
  }
}

export function isStatelessRequest(request: IncomingMessage, message?: Message): boolean {
  const revision = readHeader(request, 'mcp-protocol-version') ?? '';

  return (
    (message && readStatelessRevision(message.params) !== undefined) ||
    (/^\d{4}-/.test(revision) && revision >= firstStatelessRevision)
  );
}
