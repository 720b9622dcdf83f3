import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { appendToSpool } from '../../ledger/spool.ts';
import { callRow, ledgerWith, revise, sessionRow } from '../support/ledger-rows.ts';
import { mcpmeter, mcpmeterPath } from '../support/mcpmeter.ts';
import { cleanEnvironment, scratchFolder } from '../support/scratch.ts';

test('each call shows once, and a slow one again when it ends', async () => {
  const home = scratchFolder();
  const session = sessionRow();
  const path = ledgerWith([session, callRow(session, { tool: 'earlier' })], join(home, 'ledger.db'));
  const child = spawn(process.execPath, [mcpmeterPath, 'tail', '--json', '--ledger', path], {
    env: cleanEnvironment(home),
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);

  onTestFinished(() => child.kill());
  expect(await next()).toMatchObject({ tool: 'earlier' });

  const slow = callRow(session, { at: Date.now(), tool: 'slow', status: 'unanswered', result_tokens: null });

  ledgerWith([slow], path);
  expect(await next()).toMatchObject({ tool: 'slow', status: 'unanswered' });

  ledgerWith([revise(slow, { status: 'ok', result_tokens: 7 })], path);
  expect(await next()).toMatchObject({ tool: 'slow', status: 'ok', result_tokens: 7 });

  appendToSpool(path, [callRow(session, { at: Date.now(), tool: 'spooled' })]);
  expect(await next()).toMatchObject({ tool: 'spooled' });
});

test('--no-follow --unsafe shows the last unsafe calls, and ends', async () => {
  const session = sessionRow();
  const unsafe = ['first', 'second\nforged'].map((tool) => callRow(session, { tool, verdict: 'unsafe' }));
  const path = ledgerWith([session, ...unsafe, callRow(session)]);
  const { stdout } = await mcpmeter(['tail', '--ledger', path, '--no-follow', '--unsafe', '-n', '1']);

  expect(stdout.trimEnd().split('\n')).toEqual([
    expect.stringContaining('verdict'),
    expect.stringContaining('second\\nforged'),
  ]);
});
