import { createInterface } from 'node:readline';
import { createAnswerer } from './answers.ts';

const answer = createAnswerer(process.argv[2] ?? '');

createInterface({ input: process.stdin }).on('line', (line) => {
  const [start, ending] = answer(line);

  if (start) {
    process.stdout.cork();
    process.stdout.write(start);
    process.stdout.write(`${ending}\n`);
    process.stdout.uncork();
  }
});
