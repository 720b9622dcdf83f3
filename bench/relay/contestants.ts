import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { packagePath } from '../../input/package-path.ts';
import { kubernetesText } from '../kubernetes-text.ts';

export interface Contestant {
  name: string;
  /** For `node`. */
  args: string[];
}

/** `calls` is for each round. */
export const sizes = [
  { label: '1 KB', name: 'small', bytes: 1000, calls: 300 },
  { label: '50 KB', name: 'medium', bytes: 50_000, calls: 100 },
  { label: '1 MB', name: 'large', bytes: 1_000_000, calls: 20 },
];

export const floorName = 'bare pipe() relay';

const policy = `version: 1
extends: guardrails
rules:
  - id: leave-chaos-alone
    match: { effect: [write, delete], resource: cronjobs, namespace: chaos-* }
    verdict: unsafe
`;

export async function prepareContestants(folder: string, ledger: string): Promise<Contestant[]> {
  const built = packagePath('node_modules/.cache/mcpmeter-bench');
  const answersFile = join(folder, 'answers.json');
  const policyFile = join(folder, 'policy.yaml');

  await build({
    entryPoints: ['server', 'pipe-relay', 'sdk-relay'].map((name) => packagePath(`bench/relay/${name}.ts`)),
    outdir: built,
    outExtension: { '.js': '.mjs' },
    format: 'esm',
  });

  writeFileSync(
    answersFile,
    JSON.stringify(Object.fromEntries(sizes.map(({ name, bytes }) => [name, makeTexts(bytes)]))),
  );
  writeFileSync(policyFile, policy);

  const server = [join(built, 'server.mjs'), answersFile];
  const upstream = [process.execPath, ...server];
  const proxy = [packagePath('dist/mcpmeter.js'), 'proxy', '--ledger', ledger, '--enforce', '--policy'];

  return [
    { name: 'no proxy', args: server },
    { name: floorName, args: [join(built, 'pipe-relay.mjs'), ...upstream] },
    { name: 'relay on the SDK', args: [join(built, 'sdk-relay.mjs'), ...upstream] },
    { name: 'mcpmeter, preset', args: [...proxy, 'guardrails', '--', ...upstream] },
    { name: 'mcpmeter, policy file', args: [...proxy, policyFile, '--', ...upstream] },
  ];
}

function makeTexts(bytes: number): string[] {
  return (['yaml', 'json', 'logs'] as const).flatMap((kind) => [1, 2].map((seed) => kubernetesText(kind, bytes, seed)));
}
