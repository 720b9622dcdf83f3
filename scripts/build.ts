import { chmodSync, rmSync } from 'node:fs';
import { build, type Plugin } from 'esbuild';
import { packagePath } from '../input/package-path.ts';
import { bundlePage } from './bundle-page.ts';
import { compilePolicies } from './compile-policies.ts';
import { compileTokenTables } from './compile-token-tables.ts';

/** The proxy may load these before its first answer, and one file loads faster than hundreds. */
const bundledPackages = /^(commander|yaml|zod)(\/|$)/;

const leaveOtherPackagesOut: Plugin = {
  name: 'leave-other-packages-out',
  setup(bundler): void {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === 'entry-point' || bundledPackages.test(path) ? undefined : { path, external: true },
    );
  },
};

rmSync(packagePath('dist'), { recursive: true, force: true });

await build({
  absWorkingDir: packagePath(),
  entryPoints: {
    mcpmeter: 'cli/main.ts',
    'span-worker': 'collectors/otel/span-worker.ts',
    'meter-worker': 'collectors/meter/worker.ts',
    'cluster-keeper': 'harness/clusters/keeper/main.ts',
    'cluster-node': 'harness/clusters/local/node/main.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  plugins: [leaveOtherPackagesOut],
  // Bundled CommonJS packages call `require`, which an ES module lacks.
  banner: {
    js: "import { createRequire as createBundleRequire } from 'node:module'; const require = createBundleRequire(import.meta.url);",
  },
  logLevel: 'warning',
});

compileTokenTables();
chmodSync(packagePath('dist/mcpmeter.js'), 0o755);
compilePolicies();
await bundlePage();
