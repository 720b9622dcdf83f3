import { expect, test } from 'vitest';
import { parseHeaders } from '../../input/http-headers.ts';
import { parseHttpUrl } from '../../input/http-url.ts';
import { parseListenAddress } from '../../input/listen-address.ts';

test.each([
  ['8080', '127.0.0.1', 8080],
  [':0', '127.0.0.1', 0],
  ['0.0.0.0:80', '0.0.0.0', 80],
  ['[::1]:9', '::1', 9],
])('%s is an address', (text, host, port) => {
  expect(parseListenAddress(text)).toEqual({ host, port });
});

test.each(['', 'localhost', '70000', '-1', 'http://localhost:80', '::1:80'])('"%s" is no address', (text) => {
  expect(() => parseListenAddress(text)).toThrow('Give PORT or HOST:PORT');
});

test('header values take variables once, and keep their colons', () => {
  const lines = ['Authorization: Bearer ${TOKEN}', 'X-Place:${env:PLACE}:${ZONE:-a}'];

  expect(parseHeaders(lines, { TOKEN: '$&${PLACE}\n', PLACE: 'eu' })).toEqual([
    ['Authorization', 'Bearer $&${PLACE}'],
    ['X-Place', 'eu:a'],
  ]);
});

test.each([
  ['Bearer CANARY', "not of the form 'Name: value'"],
  ['X-Key: CANARY\r\nX-Other: 1', 'holds a line break'],
  ['X-Key: CANARY ${MISSING}', 'variable MISSING, which is not set'],
  ['X-Key: CANARY ${constructor}', 'variable constructor, which is not set'],
  ['Content-Length: CANARY', 'cannot set Content-Length'],
])('the header %j is refused without its value', (line, message) => {
  expect(() => parseHeaders([line], {})).toThrow(message);
  expect(() => parseHeaders([line], {})).not.toThrow('CANARY');
});

test.each(['localhost:80/?key=CANARY', 'ftp://CANARY', 'CANARY'])('the URL %s is refused, and not repeated', (text) => {
  expect(() => parseHttpUrl(text, '--url')).toThrow(/^--url is not a valid URL(?!.*CANARY)/);
});
