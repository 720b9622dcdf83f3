import type { IncomingMessage, ServerResponse } from 'node:http';
import { errorMessage } from '../../../input/errors.ts';
import { OwedAnswers } from '../../../protocol/owed-answers.ts';
import { errorCodes } from '../../../protocol/replies.ts';
import { explainStatus } from '../../../transport/http/client/rejection.ts';
import type { HeaderList } from '../../../transport/http/headers.ts';
import { readBody } from '../../../transport/http/read-body.ts';
import { forwardRequest } from '../../../transport/http/relay.ts';
import { acknowledge, HttpRefusal, sendRefusal } from '../../../transport/http/server/respond.ts';
import type { EndWithoutAnswer } from '../../exchanges.ts';
import type { Admission } from '../../intake.ts';
import type { ProxySettings } from '../../settings.ts';
import { decodeRequest, readTarget } from '../read-request.ts';
import type { SessionTable } from '../session-table.ts';
import { warnRarely } from '../warn-rarely.ts';
import { AnswerRelay } from './answer-relay.ts';
import { sendReplyEvents } from './held-answer.ts';
import type { OldStream, OldStreams } from './old-streams.ts';
import { Seat } from './seat.ts';
import type { Targets } from './targets.ts';

export interface RelayParts {
  settings: ProxySettings;
  sessions: SessionTable;
  targets: Targets;
  oldStreams: OldStreams;
}

const uncompressed: HeaderList = [['Content-Encoding', 'identity']];

/** One request's way to the server and back. Its body is judged whatever its method, path or content type. */
export class Passage {
  readonly #request: IncomingMessage;
  readonly #response: ServerResponse;
  readonly #parts: RelayParts;
  readonly #target: URL;
  readonly #oldStream: OldStream | undefined;
  readonly #owed = new OwedAnswers();
  readonly #seat: Seat;
  #isBodyReplaced = false;

  constructor(request: IncomingMessage, response: ServerResponse, parts: RelayParts) {
    this.#request = request;
    this.#response = response;
    this.#parts = parts;
    this.#target = readTarget(request);
    this.#oldStream = parts.oldStreams.find(this.#target);
    this.#seat = new Seat(request, parts.sessions, this.#oldStream?.sessionKey);
  }

  async run(): Promise<void> {
    try {
      const { forward, messages, reply } = await this.#admit(await readBody(this.#request));

      this.#owed.add(messages);
      this.#oldStream?.owed.add(messages);

      if (this.#oldStream && reply !== undefined) {
        sendReplyEvents(this.#oldStream.response, reply);
      }

      const postReply = this.#oldStream ? undefined : reply;

      await (forward ? this.#forward(forward, postReply) : acknowledge(this.#response, postReply));
    } finally {
      this.#seat.leave();
    }
  }

  async #admit(body: Buffer): Promise<Admission> {
    const { refuses } = this.#parts.settings;
    let text: Buffer;

    try {
      text = await decodeRequest(this.#request, body, refuses);
    } catch (error) {
      if (refuses) {
        throw error;
      }

      return this.#seat.findSession().admitUnjudged(body, errorMessage(error));
    }

    const admission = text.length === 0 ? undefined : this.#seat.findSession(text).fromClient(text);

    if (!admission || admission.forward === text) {
      return { forward: body, messages: admission?.messages ?? [], reply: undefined };
    }

    this.#isBodyReplaced = true;

    return admission;
  }

  async #forward(body: Buffer, reply: string | undefined): Promise<void> {
    const { targets, settings } = this.#parts;
    const { url, headers } = this.#oldStream?.endpoint ?? targets.find(this.#target);
    const coding = this.#isBodyReplaced && this.#request.headers['content-encoding'] ? uncompressed : [];
    let answer: IncomingMessage;

    try {
      answer = await forwardRequest(this.#request, this.#response, { url, body, headers: [...headers, ...coding] });
    } catch (error) {
      return this.#reportUnreachable(errorMessage(error));
    }

    const { statusCode = 0 } = answer;
    const mayBeOldStream = this.#request.method === 'GET' && !this.#seat.hasProtocolSession;

    const relay = new AnswerRelay(answer, this.#response, {
      findSession: () => this.#seat.findSession(),
      owed: this.#owed,
      headers: targets.mapHeaders(answer, url),
      rewrites: settings.rewrites,
      reply,
      mapEndpoint: mayBeOldStream ? (announced) => this.#openOldStream(announced, url) : undefined,
    });

    if (statusCode === 401) {
      warnRarely(explainStatus(statusCode, url));
    }

    this.#seat.follow(answer);
    await relay.run();
    this.#conclude(statusCode, relay);
  }

  #openOldStream(announced: string, streamUrl: URL): string {
    const endpoint = this.#parts.targets.findAnnounced(announced, streamUrl);

    if (!endpoint) {
      const message = `The server at ${streamUrl.origin} asks for messages at another origin. Give --url that one.`;

      warnRarely(message);

      throw new Error(message);
    }

    const stream = { sessionKey: this.#seat.takeOwnSession(), endpoint, response: this.#response, owed: this.#owed };

    return this.#parts.oldStreams.add(stream, announced, this.#target);
  }

  #reportUnreachable(message: string): void {
    if (this.#response.destroyed) {
      this.#abandon(this.#seat.hasProtocolSession ? 'unanswered' : 'cancelled');

      return;
    }

    warnRarely(message);
    sendRefusal(this.#response, new HttpRefusal(502, errorCodes.upstream, message), this.#owed.list());
    this.#abandon('unanswered');
  }

  /** In a session, an answer may yet come on another stream. Without one, to leave is how a client cancels. */
  #conclude(status: number, { isResumable, isBroken }: AnswerRelay): void {
    if (status >= 300) {
      this.#abandon(status >= 400 ? 'rpc_error' : 'unanswered');
    } else if (!this.#seat.hasProtocolSession) {
      this.#abandon(isBroken || this.#response.writableEnded ? 'unanswered' : 'cancelled');
    } else if (status !== 202 && !isResumable && !this.#oldStream) {
      this.#abandon('unanswered');
    }
  }

  #abandon(status: EndWithoutAnswer): void {
    for (const id of this.#owed.takeAll()) {
      this.#oldStream?.owed.settle(id);
      this.#seat.findSession().abandon(id, status);
    }
  }
}
