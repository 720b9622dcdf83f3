const measuring = ['input', 'protocol', 'transport', 'policies', 'clients', 'ledger'];

/** What each folder may import. `cli` may import any of them. */
const allowedImports = {
  input: [],
  protocol: [],
  transport: ['protocol'],
  policies: ['input'],
  clients: ['input'],
  ledger: ['input', 'policies'],
  collectors: measuring,
  proxy: [...measuring, 'collectors'],
  analysis: [...measuring, 'collectors'],
  harness: [...measuring, 'collectors', 'analysis'],
  cli: [...measuring, 'collectors', 'proxy', 'analysis', 'harness'],
};

const folderRules = Object.entries(allowedImports).map(([folder, allowed]) => ({
  name: `${folder}-imports`,
  severity: 'error',
  from: { path: `^${folder}/` },
  to: { dependencyTypes: ['local'], pathNot: `^(${[folder, ...allowed].join('|')})/` },
}));

module.exports = {
  forbidden: [{ name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } }, ...folderRules],
  options: { parser: 'swc', exclude: '(^|/)node_modules/|^(dist|test)/' },
};
