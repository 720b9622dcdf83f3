import { BadInput } from '../../../input/errors.ts';
import type { Ledger } from '../../../ledger/open.ts';
import { type Call, readCalls } from '../../../ledger/queries/calls.ts';
import { findRun } from '../../../ledger/queries/runs.ts';
import { findListing, findSession, type Session } from '../../../ledger/queries/sessions.ts';
import { type Block, heading, note, paragraph } from '../../document/blocks.ts';
import { linkTo } from '../../document/links.ts';
import { formatTime } from '../../report/call-text.ts';
import { sumSchemas } from '../../report/servers.ts';
import { resultTokensOf } from '../../report/tally.ts';
import { formatCount, formatNumber } from '../../text/numbers.ts';
import { callTable } from '../call-table.ts';
import type { Page, PageRequest } from '../page.ts';

const mostCalls = 1000;

export function sessionPage({ ledger, query }: PageRequest): Page {
  const session = findSession(ledger, query.get('id') ?? '');

  if (!session) {
    throw new BadInput('The ledger holds no such session.');
  }

  const calls = readCalls(ledger, { sessionIds: [session.id], limit: mostCalls });
  const run = findRun(ledger, session.run_id ?? '');

  const callBlocks = [
    heading('Context, call by call'),
    wireGrowthChart(ledger, session, calls),
    heading(calls.length === mostCalls ? `The latest ${formatNumber(mostCalls)} calls` : 'Calls'),
    callTable(calls, { linksSessions: false }),
  ];

  return {
    title: `Session with ${session.server ?? 'an unnamed server'}`,
    choices: run && {
      label: 'See also',
      links: [{ text: `run ${run.id}`, href: linkTo('run', run.id), isCurrent: false }],
    },
    blocks: [describeSession(session), ...(calls.length > 0 ? callBlocks : [note('This session has made no calls.')])],
  };
}

function describeSession({ client, started_at, policy, enforced, lost_rows }: Session): Block {
  const judged = policy ? ` Policy: ${policy}, ${enforced ? 'enforced' : 'observing only'}.` : '';
  const lost = lost_rows ? ` ${formatCount(lost_rows, 'row')} could not be written.` : '';

  return paragraph(`Opened by ${client ?? 'an unnamed client'} at ${formatTime(started_at)} UTC.${judged}${lost}`);
}

/** What this server has put into the context after each call, if the client cuts and forgets nothing. */
function wireGrowthChart(ledger: Ledger, session: Session, calls: readonly Call[]): Block {
  const visible = findListing(ledger, [session])?.tools.filter((tool) => tool.hidden_by === null) ?? [];
  const schemas = (sumSchemas(visible) ?? 0) + (session.instructions_tokens ?? 0);
  const title = `What this server has added, counted on the wire with ${session.tokenizer}. A client that cuts results or defers schemas sends less.`;
  let earlier = 0;

  const parts = calls.flatMap((call, index) => {
    const own = (call.request_tokens ?? 0) + (resultTokensOf(call) ?? 0);

    const stack = [
      { step: index + 1, part: 'schemas and instructions', tokens: schemas },
      { step: index + 1, part: 'earlier calls', tokens: earlier },
      { step: index + 1, part: 'this call', tokens: own },
    ];

    earlier += own;

    return stack;
  });

  return { kind: 'chart', chart: { shape: 'growth', title, stepName: 'call', parts } };
}
