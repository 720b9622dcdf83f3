import { homedir } from 'node:os';
import { basename, dirname, resolve, sep } from 'node:path';
import type { ConfigFile, ConfigServer } from './config-file.ts';

/** The folder that a client would have open when it starts this server. */
export function findWorkspace({ path }: ConfigFile, { project }: ConfigServer): string {
  const folder = dirname(resolve(path));

  if (project !== undefined) {
    return project;
  }

  if (basename(path) === '.mcp.json') {
    return folder;
  }

  return /^\.(vscode|cursor|gemini|codex)$/.test(basename(folder)) ? dirname(folder) : process.cwd();
}

/** What stands for `NAME`, `env:NAME`, `NAME:-fallback` or one of the editors' own variables; undefined if unknown. */
export function lookUpReference(reference: string, workspace: string, env: NodeJS.ProcessEnv): string | undefined {
  const [, name = '', fallback] = /^(?:env:)?(.*?)(?::-(.*))?$/s.exec(reference) ?? [];
  const editorVariables = new Map([
    ['workspaceFolder', workspace],
    ['workspaceFolderBasename', basename(workspace)],
    ['userHome', homedir()],
    ['pathSeparator', sep],
    ['/', sep],
  ]);

  const value = editorVariables.get(reference) ?? (Object.hasOwn(env, name) ? env[name] : undefined);

  return value || (fallback ?? value);
}
