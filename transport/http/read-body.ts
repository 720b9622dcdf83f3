import type { IncomingHttpHeaders } from 'node:http';
import { Readable } from 'node:stream';
import { type Frame, gatherFrame, joinFrame } from '../../protocol/frame.ts';
import { decompress, isCompressed, UnreadableBody } from './content-coding.ts';

/** The most that is held of one body or event, before and after decompression. */
export const largestBodyBytes = 256 * 1024 * 1024;

/** Reads a body as it was sent. Past the limit it rejects at once, and discards the rest. */
export async function readBody(body: Readable): Promise<Buffer> {
  return joinFrame(await readBodyPieces(body));
}

/** As `readBody`, without the copy that joins the pieces. */
export function readBodyPieces(body: Readable): Promise<Frame> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;

    body.on('data', (chunk: Buffer) => {
      size += chunk.length;
      chunks.push(chunk);

      if (size > largestBodyBytes) {
        chunks.length = 0;
        reject(new UnreadableBody(413, `The body is larger than ${largestBodyBytes / 1024 / 1024} MiB.`));
      }
    });

    body.on('end', () => resolve(gatherFrame(chunks)));
    body.on('error', reject);
  });
}

/** A body without its `Content-Encoding`. Rejects with `UnreadableBody`. */
export async function decompressBody(body: Buffer, headers: IncomingHttpHeaders): Promise<Buffer> {
  if (body.length === 0 || !isCompressed(headers)) {
    return body;
  }

  const plain = decompress(Readable.from([body]), headers);

  try {
    return await readBody(plain);
  } catch (error) {
    plain.destroy();

    throw error instanceof UnreadableBody
      ? error
      : new UnreadableBody(400, 'The body is not compressed as its Content-Encoding says.');
  }
}
