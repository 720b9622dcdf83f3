import * as z from 'zod';

const usageSchema = z.object({
  cpu: z.object({ time: z.string(), usageNanoCores: z.number() }),
  memory: z.object({ workingSetBytes: z.number() }),
});

const summarySchema = z.object({
  node: z.looseObject({ nodeName: z.string() }),
  pods: z
    .array(
      z.object({
        podRef: z.object({ name: z.string(), namespace: z.string() }),
        containers: z.array(z.looseObject({ name: z.string() })).nullish(),
      }),
    )
    .nullish(),
});

export interface Metrics {
  kind: 'NodeMetrics' | 'PodMetrics';
  metadata: { name: string; namespace?: string };
}

/** How often the kubelet samples, and so what a figure is the mean of. */
export const sampleWindow = '3s';

/** Turns a kubelet's summary into the metrics API's objects. What has no full figures yet is left out. */
export function toMetrics(answer: unknown): Metrics[] {
  const { node, pods } = summarySchema.parse(answer);
  const nodeSample = readSample(node);

  const podMetrics = (pods ?? []).flatMap(({ podRef, containers }) => {
    const samples = (containers ?? []).map((container) => ({ name: container.name, ...readSample(container) }));
    const timestamp = samples[0]?.timestamp;

    if (!timestamp || samples.some(({ usage }) => !usage)) {
      return [];
    }

    const usages = samples.map(({ name, usage }) => ({ name, usage }));

    return [{ kind: 'PodMetrics' as const, metadata: podRef, timestamp, window: sampleWindow, containers: usages }];
  });

  const nodeMetrics = { kind: 'NodeMetrics' as const, metadata: { name: node.nodeName }, window: sampleWindow };

  return nodeSample ? [{ ...nodeMetrics, ...nodeSample }, ...podMetrics] : podMetrics;
}

function readSample(stats: unknown): { timestamp: string; usage: { cpu: string; memory: string } } | undefined {
  const { data } = usageSchema.safeParse(stats);

  return (
    data && {
      timestamp: data.cpu.time,
      usage: { cpu: `${data.cpu.usageNanoCores}n`, memory: `${Math.ceil(data.memory.workingSetBytes / 1024)}Ki` },
    }
  );
}
