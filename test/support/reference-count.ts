import { get_encoding } from 'tiktoken';

const encoding = get_encoding('o200k_base');

export function referenceCount(text) {
  return encoding.encode_ordinary(text).length;
}
