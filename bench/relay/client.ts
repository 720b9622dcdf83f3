import { spawn } from 'node:child_process';
import { once } from 'node:events';

export interface BenchClient {
  pid: number;
  /** Gives the round trip in milliseconds. The answer is only looked at for its end. */
  request(method: string, params: object): Promise<number>;
  close(): Promise<void>;
}

export function startClient(args: string[], env = process.env): BenchClient {
  const child = spawn(process.execPath, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  let onAnswer: (() => void) | undefined;
  let id = 0;

  child.stdout.on('data', (chunk: Buffer) => {
    if (chunk.at(-1) === 0x0a) {
      onAnswer?.();
    }
  });

  const request: BenchClient['request'] = (method, params) => {
    id += 1;

    const line = `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
    const start = performance.now();

    return new Promise((resolve) => {
      onAnswer = () => resolve(performance.now() - start);
      child.stdin.write(line);
    });
  };

  const close = async (): Promise<void> => {
    child.stdin.end();
    await exited;
  };

  return { pid: child.pid ?? 0, request, close };
}
