import { once } from 'node:events';
import { createReadStream, existsSync, realpathSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream';
import type { ImageRole } from '../../cluster.ts';
import { registryPort } from '../network.ts';

const tag = '1';

export const localImages: Record<ImageRole, string> = {
  busybox: `localhost:${registryPort}/busybox:${tag}`,
  kubectl: `localhost:${registryPort}/kubectl:${tag}`,
};

/** Serves the built images on the node's loopback. Pods pull only what they use, and a wrong tag is "not found". */
export async function serveImages(store: string): Promise<void> {
  const server = createServer((request, response) => answerPull(store, request, response));

  await once(server.listen(registryPort, '127.0.0.1'), 'listening');
}

function answerPull(store: string, { url = '' }: IncomingMessage, response: ServerResponse): void {
  const [, name = '', kind, reference = ''] = /^\/v2\/([a-z]+)\/(manifests|blobs)\/([\w:]+)(?:\?|$)/.exec(url) ?? [];
  const path = join(store, reference === tag ? name : reference);

  if (!kind || !existsSync(path)) {
    response.writeHead(404).end();
    return;
  }

  response.writeHead(200, {
    'content-type': kind === 'manifests' ? 'application/vnd.oci.image.manifest.v1+json' : 'application/octet-stream',
    'content-length': statSync(path).size,
    'docker-content-digest': basename(realpathSync(path)),
  });

  pipeline(createReadStream(path), response, (error) => error && response.destroy());
}
