import fc from 'fast-check';
import { get_encoding } from 'tiktoken';
import { describe, expect, test } from 'vitest';
import { loadTokenizer } from '../../../collectors/tokens/tokenizer.ts';

const fragments = [
  ...[' ', '  ', '\t', '\n', '\r', '\r\n', '\u0085', '\u00a0', '\u2003', '\ufeff', '\0'],
  ...["'", "'s", "'S", "'ſ", "'re", "'Ve", "'lL", "'l", "'d", "'m", "'t"],
  ...['a', 'pod', 'A', 'API', 'é', 'É', 'ǅ', 'ʰ', '日本', '\u0301', '𝐀', '1', '2024', '½', '٣'],
  ...['/', '//', '-', '=', '":', '{', '🚀', '\ud83d', '\ude80', '<|endoftext|>'],
];

const trickyText = fc.string({ unit: fc.constantFrom(...fragments), maxLength: 30, size: 'max' });

describe.each(['o200k_base', 'cl100k_base'])('%s', async (name) => {
  const { count } = await loadTokenizer(name);
  const reference = get_encoding(name);

  const expectExact = (text) => {
    expect(count(text)).toEqual({ tokens: reference.encode_ordinary(text).length, approximate: false });
  };

  test('equals the reference wherever kinds of characters meet', () => {
    fc.assert(fc.property(trickyText, expectExact), { numRuns: 5000 });
  });

  test('equals the reference on any Unicode', () => {
    fc.assert(fc.property(fc.string({ unit: 'binary' }), expectExact), { numRuns: 1000 });
    fc.assert(fc.property(fc.string({ unit: 'grapheme', size: 'medium' }), expectExact), { numRuns: 300 });
  });

  test('equals the reference on long words', () => {
    const words = ['ab', 'etaoinshr', '=-*', ' \t', '日本語の'].map((alphabet) =>
      fc.string({ unit: fc.constantFrom(...alphabet), minLength: 50, maxLength: 600, size: 'max' }),
    );

    fc.assert(fc.property(fc.oneof(...words), expectExact), { numRuns: 200 });
  });

  test('equals the reference on letters that are newer than its Unicode', () => {
    expectExact("a\u{323b0}'s \ua7ce's \u0295Ab \u1acfa's");
  });

  test('is exact wherever the end of the window falls', () => {
    const filler = ' international'.repeat(37_448);

    fc.assert(
      fc.property(trickyText, (text) => {
        expect(count(`${filler}1${text}`).tokens).toBe(37_448 + count(`1${text}`).tokens);
      }),
      { numRuns: 40 },
    );
  });

  test('counts special tokens as plain text', () => {
    expectExact('log line <|endoftext|> more log');
  });

  test('counts 200,000 of one character, and 20,000 CJK characters, exactly', () => {
    const tokensIn = (text) => reference.encode_ordinary(text).length;

    expect(count('='.repeat(200_000))).toEqual({ tokens: 625 * tokensIn('='.repeat(320)), approximate: false });
    expect(count('語'.repeat(20_000))).toEqual({ tokens: 200 * tokensIn('語'.repeat(100)), approximate: false });
  });

  test('estimates an unbroken run of millions of characters, and says so', () => {
    const { tokens, approximate } = count('語'.repeat(5_000_000));

    expect(approximate).toBe(true);
    expect(tokens / (50_000 * count('語'.repeat(100)).tokens)).toBeCloseTo(1, 2);
  });
});
