import { carriageReturn, lineFeed } from './lines.ts';

const space = 0x20;

/** Fits JSON text to a transport that frames by lines. A raw line break in JSON is only white space, so it becomes one. */
export function toOneLine(json: Buffer): Buffer {
  if (!hasLineBreak(json)) {
    return json;
  }

  const line = Buffer.from(json);

  for (const lineBreak of [lineFeed, carriageReturn]) {
    for (let index = line.indexOf(lineBreak); index !== -1; index = line.indexOf(lineBreak, index + 1)) {
      line[index] = space;
    }
  }

  return line;
}

export function hasLineBreak(bytes: Buffer): boolean {
  return bytes.includes(lineFeed) || bytes.includes(carriageReturn);
}
