import { loadEncoding } from './encoding.ts';
import type { TokenCount } from './token-count.ts';
import { isEncodingName, readTokenizerFile } from './tokenizer-name.ts';

export interface Tokenizer {
  name: string;
  /** Special tokens such as `<|endoftext|>` count as the plain text that they are in a pod's log. */
  count(text: string): TokenCount;
}

/** Loads a built-in encoding by its name, or a Hugging Face tokenizer.json by its path. */
export async function loadTokenizer(nameOrFile: string): Promise<Tokenizer> {
  if (isEncodingName(nameOrFile)) {
    return { name: nameOrFile, count: loadEncoding(nameOrFile) };
  }

  const { name, bytes } = readTokenizerFile(nameOrFile);
  const { parseTokenizerJson } = await import('./tokenizer-json.ts');

  return { name, count: parseTokenizerJson(bytes, nameOrFile) };
}
