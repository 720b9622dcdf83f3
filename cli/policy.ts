import type { Command } from 'commander';
import { addExamples } from './options.ts';
import { defineExplain } from './policy-explain.ts';

export function define(command: Command): void {
  defineExplain(command.command('explain'));

  addExamples(command, [
    'mcpmeter policy check team.yaml',
    'mcpmeter policy explain --policy no-fix kubectl delete pod web -n shop',
    'mcpmeter policy replay --policy team.yaml',
  ]);
}
