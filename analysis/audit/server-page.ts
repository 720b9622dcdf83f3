import { type Block, heading, list, table } from '../document/blocks.ts';
import { type Group, groupBy } from '../grouping.ts';
import { formatCount, formatNumber, formatPercent } from '../text/numbers.ts';
import type { ServerAudit } from './audit-server.ts';
import type { Finding } from './findings.ts';
import type { ReadOnlyAudit } from './read-only-mode.ts';

const maxShown = 8;

export function describeServer(server: ServerAudit, client: string | null, showsTools: boolean): Block[] {
  const { instructions_tokens: instructions, findings } = server;

  return [
    heading(formatTitle(server)),
    ...(showsTools && server.tools.length > 0 ? [tabulateTools(server)] : []),
    tabulateModes(server, client),
    list([
      ...describeReadOnlyMode(server),
      ...(instructions ? [`Its instructions to the model take ${formatCount(instructions, 'token')}.`] : []),
    ]),
    ...groupBy(findings, ({ rule }) => rule).flatMap(describeRule),
  ];
}

function formatTitle({ name, version, source, profile }: ServerAudit): string {
  const details = [source && `in ${source}`, profile && `profile ${profile}`].filter(Boolean).join(', ');

  return [name, version, details && `(${details})`].filter(Boolean).join(' ');
}

function tabulateTools({ tools }: ServerAudit): Block {
  const costliestFirst = tools.toSorted((a, b) => b.schema_tokens - a.schema_tokens);

  return table(costliestFirst, [
    ['Tool', (tool) => tool.name],
    ['Effect', (tool) => tool.effect],
    ['Schema tokens', (tool) => tool.schema_tokens],
    ['Wire tokens', (tool) => tool.wire_tokens],
  ]);
}

function tabulateModes(server: ServerAudit, client: string | null): Block {
  const { read_only: readOnly } = server;
  const modes = [{ ...server, label: 'default' }, ...(readOnly ? [{ ...readOnly, label: 'read-only' }] : [])];

  return table(modes, [
    ['Mode', (mode) => mode.label],
    ['Tools', (mode) => mode.tool_count],
    ['Schema tokens', (mode) => mode.schema_tokens],
    client !== null && [`Sent by ${client}`, (mode) => mode.client_tokens],
  ]);
}

function describeReadOnlyMode(server: ServerAudit): string[] {
  if (server.read_only) {
    return describeSaving(server, server.read_only);
  }

  return server.read_only_error === null
    ? ['Read-only mode was not audited: that takes a command, and a profile, --read-only-arg or --read-only-env.']
    : [`Read-only mode could not be audited. ${server.read_only_error.replaceAll('\n', ' ')}`];
}

function describeSaving({ schema_tokens }: ServerAudit, readOnly: ReadOnlyAudit): string[] {
  const { write_tools, write_tokens, depends_tools } = readOnly;
  const saved = schema_tokens - readOnly.schema_tokens;
  const saving = `saves ${formatCount(saved, 'token')} (${formatPercent(saved / schema_tokens)}) on every model call`;
  const writers = `${formatCount(write_tools.length, 'tool')} that may write, for ${formatCount(write_tokens, 'token')}`;

  return [
    `Read-only mode (${readOnly.switch}) ${saved > 0 ? saving : 'does not shrink the list'}.`,
    write_tools.length > 0 ? `It still lists ${writers}.` : '',
    depends_tools.length > 0 ? `It still lists tools that write with some arguments: ${listNames(depends_tools)}.` : '',
    'A list is no proof that writes are refused: a server may accept calls to tools that it does not list.',
  ].filter(Boolean);
}

/** Findings of one rule share their remedy, and tools with the same message share a line. */
function describeRule(findings: Group<Finding>): Block[] {
  const [{ rule, remedy }] = findings;
  const lines = groupBy(findings, ({ message }) => message).map(describeAlike);
  const more = lines.length > maxShown ? ['There are more; --json gives them all.'] : [];

  return [
    heading(`${rule} (${formatNumber(findings.length)})`),
    list([...lines.slice(0, maxShown), ...more, `Remedy: ${remedy}`]),
  ];
}

function describeAlike(alike: Group<Finding>): string {
  const [{ tool, message }] = alike;

  return tool === null ? message : `${listNames(alike.map((finding) => finding.tool ?? ''))}: ${message}`;
}

function listNames(names: string[]): string {
  const more = names.length > maxShown ? ` and ${formatNumber(names.length - maxShown)} more` : '';

  return names.slice(0, maxShown).join(', ') + more;
}
