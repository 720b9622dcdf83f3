import { expect, test } from 'vitest';
import { toolsRoot } from '../../../harness/clusters/tools/location.ts';
import { mcpmeter } from '../../support/mcpmeter.ts';

// All fifteen take too long for every change. These cover a no-fix incident, the metrics API and the shop.
const sample = ['incidents/chaos', 'incidents/hpa', 'operations/multifault'];

test('a sample of the scenarios with pods holds', async () => {
  const args = ['scenarios', 'check', ...sample, '--jobs', '3', '--json'];
  const { code, stdout } = await mcpmeter(args, { env: { MCPMETER_TOOLS: toolsRoot() } });

  expect(JSON.parse(stdout)).toMatchObject(
    sample.map((scenario) => ({ scenario, problems: [], oracle: 'PASS', idle: 'FAIL', ok: true })),
  );

  expect(code).toBe(0);
});
