import { createParser } from 'eventsource-parser';
import { largestBodyBytes } from './read-body.ts';

/** One server-sent event. A whole body that is no event stream is handed on in this form too, with only `data`. */
export interface ServerEvent {
  data: Buffer;
  type?: string | undefined;
  id?: string | undefined;
}

/**
 * Returns a function to feed with an event stream's chunks. It throws once an event passes the size limit.
 * The parser is given one character for each byte, so that data keeps its exact bytes and is never decoded here.
 */
export function createEventReader(onEvent: (event: ServerEvent) => void): (chunk: Buffer) => void {
  const parser = createParser({
    maxBufferSize: largestBodyBytes,
    onEvent: ({ data, event, id }) => onEvent({ data: Buffer.from(data, 'latin1'), type: event, id }),
  });

  return (chunk) => parser.feed(chunk.toString('latin1'));
}
