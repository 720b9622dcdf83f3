import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

/** Answers from ready-made results, so that the time measured is the relay's. Its argument is their file. */
const answersFile = process.argv[2] ?? '';
const greeting = '{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"bench","version":"1"}}';
let answers: Record<string, Buffer[]> | undefined;

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params }: { id: number; method: string; params: { arguments: { name: string } } } =
    JSON.parse(line);

  if (method === 'initialize') {
    process.stdout.write(`{"result":${greeting},"jsonrpc":"2.0","id":${id}}\n`);

    return;
  }

  answers ??= readAnswers();

  const choices = answers[params.arguments.name] ?? [];

  process.stdout.cork();
  process.stdout.write(choices[id % choices.length] ?? '');
  process.stdout.write(`,"jsonrpc":"2.0","id":${id}}\n`);
  process.stdout.uncork();
});

function readAnswers(): Record<string, Buffer[]> {
  const texts: Record<string, string[]> = JSON.parse(readFileSync(answersFile, 'utf8'));
  const toAnswer = (text: string): Buffer =>
    Buffer.from(`{"result":${JSON.stringify({ content: [{ type: 'text', text }] })}`);

  return Object.fromEntries(Object.entries(texts).map(([name, choices]) => [name, choices.map(toAnswer)]));
}
