import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { mcpmeter } from '../support/mcpmeter.ts';
import { eventually, startProxy } from '../support/stdio-proxy.ts';

const canary = 'FAKE-CANARY-2';
const encoded = Buffer.from(canary).toString('base64');
const manifest = `apiVersion: v1\nstringData:\n  greeting: ${canary}\nkind: Secret\nmetadata:\n  name: db\n`;

const calls = [
  ['resources_create_or_update', { resource: manifest }],
  ['kubectl_patch', { resourceType: 'secret', name: 'db', patchData: { data: { greeting: encoded } } }],
  ['call_kubectl', { command: `kubectl create secret generic db --from-literal=greeting=${canary}` }],
  ['call_kubectl', { command: `kubectl get pods --token ${canary}` }],
  ['fetch', { url: `https://example.test/a?key=${canary}`, headers: { Authorization: `Bearer ${canary}` } }],
  ['configuration_view', {}, { text: `users:\n- user:\n    token: ${canary}\n` }],
  ['call_kubectl', { command: 'kubectl get secret db -o jsonpath={.data.greeting}' }, { text: encoded }],
];

test.each([[[]], [['--capture']]])('a planted secret is in none of the files, with flags %j', async (flags) => {
  const command = (mock) => [...mock, '--token', canary, `--url=https://u:${canary}@example.test/?k=${canary}`, canary];
  const proxy = startProxy({ flags, command });
  const folder = dirname(proxy.ledger);
  const readFiles = () => readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));

  for (const [name, args, order] of calls) {
    await proxy.call(name, args, { order: order && hide(order) });
  }

  await eventually(() => expect(proxy.toolCalls().at(-1).result_tokens).not.toBeNull());

  const whileRunning = readFiles();

  await proxy.end();

  const report = await mcpmeter(['report', '--ledger', proxy.ledger]);
  const everything = [...whileRunning, ...readFiles(), proxy.stderr(), report.stdout].join();

  expect(
    proxy
      .received()
      .slice(0, 5)
      .join()
      .match(/FAKE-CANARY-2|RkFLRS1D/g),
  ).toHaveLength(6);
  expect(everything.match(new RegExp(`[ -~]{0,60}(${canary}|${encoded})`, 'g'))).toBeNull();
  expect(proxy.query('SELECT * FROM bodies')).toHaveLength(flags.length === 0 ? 0 : calls.length);
  expect(proxy.query("SELECT * FROM actions WHERE traits LIKE '%credentials%'")).toHaveLength(2);
});

/** The mock is told what to answer in the request, where the secret must not stand in the clear. */
function hide({ text }) {
  return { reversed: [...text].reverse().join('') };
}

test('--capture keeps what is no secret exactly', async () => {
  const proxy = startProxy({ flags: ['--capture'] });
  const raw = '{"content":[{"type":"text","text":"pod né"}], "uid":1234567890123456789}';

  await proxy.call('pods_get', { raw });
  await proxy.end();

  expect(proxy.query('SELECT request, result FROM bodies')).toEqual([
    { request: proxy.received()[0], result: `{"result":${raw},"jsonrpc":"2.0","id":1}` },
  ]);
});
