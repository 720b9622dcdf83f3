import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { createAnswerer } from '../relay/answers.ts';

// Streamable HTTP with sessions. At /json it answers with plain JSON, and elsewhere with an event stream.
const answer = createAnswerer(process.argv[2] ?? '');
let sessions = 0;

// On a busy machine, Node's 5 s would drop connections with a request already waiting in them.
createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
  const [start, ending] = request.method === 'POST' ? answer(await text(request)) : [];

  if (!start) {
    response.writeHead(request.method === 'POST' ? 202 : 405).end();

    return;
  }

  const isJson = request.url === '/json';

  response.writeHead(200, {
    'content-type': isJson ? 'application/json' : 'text/event-stream',
    'mcp-session-id': request.headers['mcp-session-id'] ?? `session-${++sessions}`,
  });

  response.write(isJson ? '' : 'event: message\ndata: ');
  response.write(start);
  response.end(isJson ? ending : `${ending}\n\n`);
}).listen(0, '127.0.0.1');
