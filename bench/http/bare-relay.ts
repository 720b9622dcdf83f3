import { createServer, request } from 'node:http';

// The floor for any HTTP relay on Node.
const url = process.argv[2] ?? '';

createServer((incoming, response) => {
  const outgoing = request(url, { method: incoming.method, headers: incoming.headers }, (answer) => {
    answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
  });

  incoming.pipe(outgoing);
}).listen(0, '127.0.0.1');
