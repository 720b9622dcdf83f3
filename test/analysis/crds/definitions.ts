import { stringify } from 'yaml';
import { parseDefinitions } from '../../../analysis/crds/read-definitions.ts';

/** A definition with no finding of its own, whose spec has the given properties. */
export function crd(kind, { properties = {}, group = 'example.com', shortNames, ...root } = {}) {
  const schema = {
    type: 'object',
    description: 'Keeps the lights burning overnight.',
    properties: { spec: { type: 'object', properties }, status: { type: 'object', properties: { phase: {} } } },
    ...root,
  };

  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    spec: {
      group,
      names: { kind, plural: `${kind.toLowerCase()}s`, shortNames },
      versions: [{ name: 'v1', served: true, schema: { openAPIV3Schema: schema } }],
    },
  };
}

export const asYaml = (...objects) => objects.map((object) => stringify(object)).join('---\n');

export const define = (...objects) => parseDefinitions([{ file: 'crds.yaml', text: asYaml(...objects) }]);
