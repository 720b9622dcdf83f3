import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { installRealTool, realToolPath } from '../../scripts/real-tools/cache.ts';
import { scratchFolder } from '../support/scratch.ts';

const recipe = (install) => ({ pins: ['tool@1'], entry: 'program', install });

beforeEach(() => void vi.stubEnv('MCPMETER_TOOLS', scratchFolder()));
afterEach(() => void vi.unstubAllEnvs());

test('two installs at once leave one whole tool, and a third does nothing', async () => {
  const install = vi.fn(async (folder) => writeFileSync(join(folder, 'program'), 'whole'));
  const paths = await Promise.all([
    installRealTool('codex', recipe(install)),
    installRealTool('codex', recipe(install)),
  ]);

  expect(await installRealTool('codex', recipe(install))).toBe(paths[0]);
  expect(install).toHaveBeenCalledTimes(2);
  expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['whole', 'whole']);
  expect(readdirSync(process.env.MCPMETER_TOOLS)).toHaveLength(2);
});

test('a failed install says why and leaves nothing, and a missing tool is an error', async () => {
  const failing = recipe(() => Promise.reject(new Error('no space')));

  await expect(installRealTool('codex', failing)).rejects.toThrow('Cannot install codex: no space');
  expect(readdirSync(process.env.MCPMETER_TOOLS)).toEqual([]);
  expect(() => realToolPath('codex')).toThrow('codex is not installed');
});
