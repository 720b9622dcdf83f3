import { type Command, Option } from 'commander';
import { formatForTerminal } from '../analysis/document/plain.ts';
import { breakDown, type Grouping, groupings } from '../analysis/report/breakdown.ts';
import { breakdownBlocks } from '../analysis/report/cost-blocks.ts';
import { buildOverview } from '../analysis/report/overview.ts';
import { overviewBlocks } from '../analysis/report/overview-blocks.ts';
import type { Ledger } from '../ledger/open.ts';
import { withLedger } from '../ledger/with-ledger.ts';
import { moment } from './moment-argument.ts';
import { addExamples, jsonOption, ledgerOption, wholeNumber } from './options.ts';
import { printResult } from './output.ts';

interface Flags {
  ledger: string;
  by?: Grouping;
  since?: number;
  limit?: number;
  json?: boolean;
}

const hint = 'See them with --limit or --json.';

export function define(command: Command): void {
  addExamples(command, ['mcpmeter report', 'mcpmeter report --by tool --since 7d', 'mcpmeter report --by day --json'])
    .addOption(new Option('--by <grouping>', 'show one table').choices(groupings))
    .option('--since <age|date>', 'only what began since, such as 24h, 7d or 2026-12-01 (UTC)', moment)
    .option('--limit <rows>', 'rows in each table (default: 8, or 50 with --by); JSON has all', wholeNumber(1))
    .addOption(ledgerOption())
    .addOption(jsonOption())
    .action((flags: Flags) => withLedger(flags.ledger, (ledger) => printReport(ledger, flags)));
}

function printReport(ledger: Ledger, flags: Flags): void {
  const { by, since = 0, limit } = flags;

  if (by) {
    printResult(breakDown(ledger, by, since), flags, (breakdown) =>
      formatForTerminal(breakdownBlocks(breakdown, { rows: limit ?? 50, hint })),
    );
  } else {
    printResult(buildOverview(ledger, since, limit), flags, (overview) =>
      formatForTerminal(overviewBlocks(overview, { rows: limit ?? 8, hint })),
    );
  }
}
