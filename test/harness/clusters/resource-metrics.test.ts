import { expect, test } from 'vitest';
import { toMetrics } from '../../../harness/clusters/local/node/resource-metrics.ts';

const time = '2026-01-01T00:00:00Z';
const measured = { cpu: { time, usageNanoCores: 2_500_000 }, memory: { workingSetBytes: 1025 } };
const justStarted = { cpu: { time }, memory: { workingSetBytes: 1025 } };
const pod = (name, containers) => ({ podRef: { name, namespace: 'shop', uid: 'u' }, containers });

test("gives a kubelet's figures in the metrics API's units", () => {
  const usage = { cpu: '2500000n', memory: '2Ki' };
  const summary = { node: { nodeName: 'n', ...measured }, pods: [pod('web', [{ name: 'app', ...measured }])] };

  expect(toMetrics(summary)).toEqual([
    { kind: 'NodeMetrics', metadata: { name: 'n' }, timestamp: time, window: '3s', usage },
    {
      kind: 'PodMetrics',
      metadata: { name: 'web', namespace: 'shop' },
      timestamp: time,
      window: '3s',
      containers: [{ name: 'app', usage }],
    },
  ]);
});

test('what is measured only in part is left out, and never shown as zero', () => {
  const half = [
    { name: 'app', ...measured },
    { name: 'sidecar', ...justStarted },
  ];

  expect(toMetrics({ node: { nodeName: 'n', ...justStarted }, pods: [pod('half', half), pod('none', null)] })).toEqual(
    [],
  );
});
