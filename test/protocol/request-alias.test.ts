import { expect, test } from 'vitest';
import { readMessages } from '../../protocol/message.ts';
import { RequestAlias } from '../../protocol/request-alias.ts';

test('only the id and the progress token are swapped, and both come back as they were spelled', () => {
  const request = (id, token) =>
    `{"params":{"arguments":{"id":1,"progressToken":1},"_meta":{"progressToken": ${token}}},"id":${id},"method":"m"}`;

  const alias = new RequestAlias(readMessages(request('9007199254740993', '1.0')).messages[0], 'alias');

  expect(alias.text).toBe(request('"alias"', '"alias-progress"'));
  expect(Buffer.concat(alias.restore(Buffer.from(alias.text))).toString()).toBe(request('9007199254740993', '1.0'));
});
