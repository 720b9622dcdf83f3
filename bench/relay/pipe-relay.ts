import { spawn } from 'node:child_process';

// The floor for any relay on Node.
const [program = '', ...args] = process.argv.slice(2);
const server = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });

process.stdin.pipe(server.stdin);
server.stdout.pipe(process.stdout);
