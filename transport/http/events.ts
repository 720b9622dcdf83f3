import { createParser } from 'eventsource-parser';
import { toOneLine } from '../../protocol/one-line.ts';
import { largestBodyBytes } from './read-body.ts';

/** One server-sent event. A whole body that is no event stream is handed on in this form too, with only `data`. */
export interface ServerEvent {
  data: Buffer;
  type?: string | undefined;
  id?: string | undefined;
  /** How long the server has asked its client to wait before it reconnects. */
  retryMs?: number | undefined;
}

const eventEnd = Buffer.from('\n\n');

/**
 * Returns a function to feed with an event stream's chunks. It throws once an event passes the size limit.
 * The parser is given one character for each byte, so that data keeps its exact bytes and is never decoded here.
 */
export function createEventReader(onEvent: (event: ServerEvent) => void): (chunk: Buffer) => void {
  let retryMs: number | undefined;

  const parser = createParser({
    maxBufferSize: largestBodyBytes,
    onRetry: (milliseconds) => {
      retryMs = milliseconds;
    },
    onEvent: ({ data, event, id }) => onEvent({ data: Buffer.from(data, 'latin1'), type: event, id, retryMs }),
  });

  return (chunk) => parser.feed(chunk.toString('latin1'));
}

/** The bytes of an event whose data is one JSON text or URL. */
export function formatEvent(
  data: Buffer[],
  { type = 'message', id, retryMs }: Omit<ServerEvent, 'data'> = {},
): Buffer[] {
  const idLine = id === undefined ? '' : `id: ${id}\n`;
  const retryLine = retryMs === undefined ? '' : `retry: ${retryMs}\n`;

  return [Buffer.from(`event: ${type}\n${idLine}${retryLine}data: `, 'latin1'), ...data.map(toOneLine), eventEnd];
}

/** Whether an event may hold JSON-RPC. An empty one only gives the client an id from which to resume. */
export function holdsMessage({ type = 'message', data }: ServerEvent): boolean {
  return type === 'message' && data.length > 0;
}
