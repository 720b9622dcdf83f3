import type { Command } from 'commander';
import { addExamples } from './options.ts';
import { defineCheck } from './policy-check.ts';
import { defineExplain } from './policy-explain.ts';
import { defineReplay } from './policy-replay.ts';

export function define(command: Command): void {
  defineCheck(command.command('check'));
  defineExplain(command.command('explain'));
  defineReplay(command.command('replay'));

  addExamples(command, [
    'mcpmeter policy check team.yaml',
    'mcpmeter policy explain --policy no-fix kubectl delete pod web -n shop',
    'mcpmeter policy replay --policy team.yaml',
  ]);
}
