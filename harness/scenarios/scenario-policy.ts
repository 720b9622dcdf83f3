import { dirname, resolve } from 'node:path';
import type { YamlFile } from '../../input/yaml-file.ts';
import { readBuiltIn } from '../../policies/built-in.ts';
import type { PolicyDefinition } from '../../policies/rules/policy-schema.ts';
import { readPolicy, resolvePolicy } from '../../policies/rules/read-policy.ts';
import type { SuiteFile } from './scenario-schema.ts';

/** A policy of the scenario's own has this name, and not its path, which differs between machines. */
export const ownPolicyName = 'scenario';

export function readScenarioPolicy({ data, locate }: YamlFile<SuiteFile>, file: string): PolicyDefinition | undefined {
  if (typeof data.policy !== 'object') {
    return data.policy === undefined ? undefined : findPolicy(data.policy, dirname(file));
  }

  const policy = resolvePolicy({ data: data.policy, locate: (path) => locate(['policy', ...path]) }, file);

  return { ...policy, name: ownPolicyName };
}

export function findPolicy(nameOrFile: string, folder: string): PolicyDefinition {
  const preset = readBuiltIn<PolicyDefinition>('presets').find(({ name }) => name === nameOrFile);

  return preset ?? { ...readPolicy(resolve(folder, nameOrFile)), name: ownPolicyName };
}
