const type = (plural, group, kind, shortNames = [], isNamespaced = true) => ({
  id: group ? `${plural}.${group}` : plural,
  plural,
  group,
  kind,
  shortNames,
  isNamespaced,
});

export const types = [
  type('pods', '', 'Pod', ['po']),
  type('services', '', 'Service', ['svc']),
  type('deployments', 'apps', 'Deployment', ['deploy']),
  type('tenants', 'example.com', 'Tenant', [], false),
];

export function clusterObject(kind, name, { metadata, ...rest } = {}, namespace = 'shop') {
  const found = types.find((candidate) => candidate.kind === kind);
  const body = { kind, metadata: { name, uid: name, ...metadata }, ...rest };

  return { type: found, namespace: found.isNamespaced ? namespace : '', name, body };
}
