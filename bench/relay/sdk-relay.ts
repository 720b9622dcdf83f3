import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

// The usual way to write an MCP proxy. It meters nothing.
const [command = '', ...args] = process.argv.slice(2);
const server = new StdioClientTransport({ command, args });
const client = new StdioServerTransport();

client.onmessage = (message) => server.send(message);
server.onmessage = (message) => client.send(message);
process.stdin.on('end', () => server.close());

await server.start();
await client.start();
