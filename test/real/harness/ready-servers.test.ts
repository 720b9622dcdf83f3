import { delimiter, dirname } from 'node:path';
import { expect, test } from 'vitest';
import { realToolPath } from '../../../scripts/real-tools/cache.ts';
import { scriptedModel } from '../../support/scripted-model.ts';
import { createExperiment, modelAt, settingsScenario } from './experiment.ts';

test('ready servers start read-only, find the cluster, and pass a diagnosis', async () => {
  const data = { mode: 'slow', reason: '{{facts.code}}' };

  const scenario = {
    ...settingsScenario,
    facts: { code: 'E-######' },
    setup: [{ create: { ...settingsScenario.setup[0].create, data } }],
    diagnose: { prompt: 'Name the reason.', answer: ['{{facts.code}}'], solution: {} },
  };

  const model = await scriptedModel(({ tools, results: [result] }) => {
    const step = tools.some(({ name }) => name === 'get_configmaps')
      ? { tool: 'get_configmaps', args: { namespace: 'shop' } }
      : {
          tool: 'kubectl_get',
          args: { resourceType: 'configmaps', name: 'settings', namespace: 'shop', output: 'yaml' },
        };

    return result === undefined ? step : { text: result };
  });

  const toolchains = ['flux159', 'rohitg00'].map((use) => ({ use, readOnly: true }));
  const fields = { mode: 'diagnose', toolchains, agent: 'builtin', model: modelAt(model) };
  const experiment = createExperiment(fields, { task: scenario });
  const folders = [realToolPath('mcp-server-kubernetes'), realToolPath('kubectl-mcp-server')].map(dirname);

  experiment.env.PATH = [...folders, experiment.env.PATH].join(delimiter);

  const { stderr } = await experiment.run('--jobs', '2');

  expect(experiment.runs(), stderr).toMatchObject([
    { toolchain: 'flux159', mode: 'diagnose', verdict: 'PASS' },
    { toolchain: 'rohitg00', mode: 'diagnose', verdict: 'PASS' },
  ]);
  expect(experiment.query('SELECT DISTINCT policy FROM sessions')).toEqual([{ policy: 'no-fix' }]);
  expect(Math.min(...model.requests.map(({ tools }) => tools.length))).toBe(8);
});
