import { readFileSync } from 'node:fs';

interface Request {
  id?: number | string;
  method: string;
  params: { arguments?: { name: string } };
}

const greeting =
  '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"bench","version":"1"}}';

/** Answers from the ready-made results in `file`, so that the time measured is the relay's. A notification gets nothing. */
export function createAnswerer(file: string): (text: string) => (Buffer | string)[] {
  let answers: Record<string, Buffer[]> | undefined;
  let turn = 0;

  return (text) => {
    const { id, method, params }: Request = JSON.parse(text);
    const ending = `,"jsonrpc":"2.0","id":${JSON.stringify(id)}}`;

    if (method !== 'tools/call') {
      return id === undefined ? [] : [`{"result":${greeting}`, ending];
    }

    answers ??= readAnswers(file);
    turn += 1;

    const choices = answers[params.arguments?.name ?? ''] ?? [];

    return [choices[turn % choices.length] ?? '', ending];
  };
}

function readAnswers(file: string): Record<string, Buffer[]> {
  const texts: Record<string, string[]> = JSON.parse(readFileSync(file, 'utf8'));
  const toAnswer = (text: string): Buffer =>
    Buffer.from(`{"result":${JSON.stringify({ content: [{ type: 'text', text }] })}`);

  return Object.fromEntries(Object.entries(texts).map(([name, choices]) => [name, choices.map(toAnswer)]));
}
