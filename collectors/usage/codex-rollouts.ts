import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { BadInput, errorMessage } from '../../input/errors.ts';
import { asObject, type JsonObject, tryParseJson } from '../../input/json-value.ts';
import { warn } from '../../input/terminal-text.ts';
import type { TokenUsage } from '../../ledger/model-calls.ts';
import { asCount, asName, asTime } from './reported-values.ts';
import type { SeenCall } from './save-calls.ts';

/** Most lines hold content, and are never parsed. */
const wantedLine = /"(token_usage_record|token_count|session_meta|turn_context)"/;

export function defaultCodexHome(): string {
  return process.env.CODEX_HOME || join(homedir(), '.codex');
}

/** The responses in a Codex home, a folder of its rollouts, or one rollout: one list for each file. */
export function readCodexUsage(path: string): AsyncIterable<SeenCall[]> {
  return readRollouts(findRollouts(path));
}

function findRollouts(path: string): string[] {
  if (!existsSync(path)) {
    throw new BadInput(`${path}: there is no such folder. Give Codex's home, which is CODEX_HOME or ~/.codex.`);
  }

  if (statSync(path).isFile()) {
    return [path];
  }

  const inHome = ['', '.codex'].flatMap((home) =>
    ['sessions', 'archived_sessions'].map((name) => join(path, home, name)),
  );
  const folders = inHome.some(existsSync) ? inHome.filter(existsSync) : [path];

  const files = folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
    .sort();

  if (files.some((file) => file.endsWith('.jsonl.zst'))) {
    warn('Some rollouts are compressed (.jsonl.zst) and were left out. Unpack them with zstd -d, and collect again.');
  }

  return files.filter((file) => /rollout-[^/\\]*\.jsonl$/.test(file));
}

async function* readRollouts(files: string[]): AsyncGenerator<SeenCall[]> {
  for (const file of files) {
    try {
      yield findResponses(await readWantedLines(file));
    } catch (error) {
      warn(`${file} was left out: ${errorMessage(error)}`);
    }
  }
}

/** A line that is not JSON is passed over: Codex may be writing it now. */
async function readWantedLines(file: string): Promise<JsonObject[]> {
  const lines: JsonObject[] = [];

  for await (const text of createInterface({ input: createReadStream(file), crlfDelay: Number.POSITIVE_INFINITY })) {
    if (wantedLine.test(text)) {
      lines.push(asObject(tryParseJson(text.trim())));
    }
  }

  return lines;
}

/** `token_count` events repeat the records, so they count only from before Codex began to write records. */
function findResponses(lines: JsonObject[]): SeenCall[] {
  const thread = asName(asObject(lines.find(({ type }) => type === 'session_meta')?.payload).id);
  const calls = new Map<string, SeenCall>();
  let hasRecords = false;
  let model: unknown;

  for (const { type, timestamp, payload } of lines) {
    const fields = asObject(payload);
    const info = asObject(fields.info);
    const isRecord = type === 'token_usage_record';

    hasRecords ||= isRecord;
    model = type === 'turn_context' ? fields.model : model;

    if (isRecord || (!hasRecords && fields.type === 'token_count' && info.last_token_usage)) {
      const session = asName(fields.thread_id) ?? thread;
      const usage = isRecord ? fields.usage : info.last_token_usage;
      const key = JSON.stringify([
        session,
        fields.response_id,
        usage,
        fields.thread_token_usage ?? info.total_token_usage,
      ]);

      calls.set(
        key,
        calls.get(key) ?? {
          source: 'codex',
          key,
          agent_session: session,
          response_id: asName(fields.response_id),
          model: asName(fields.model ?? model),
          ended_at: asTime(timestamp),
          ...readUsage(asObject(usage)),
        },
      );
    }
  }

  return [...calls.values()];
}

function readUsage(usage: JsonObject): TokenUsage {
  return {
    input_tokens: asCount(usage.input_tokens),
    cached_tokens: asCount(usage.cached_input_tokens),
    cache_write_tokens: asCount(usage.cache_write_input_tokens),
    output_tokens: asCount(usage.output_tokens),
    reasoning_tokens: asCount(usage.reasoning_output_tokens),
  };
}
