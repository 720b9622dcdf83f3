import type { RunFile, TranscriptEntry } from '../../analysis/run-file.ts';
import { redacted } from '../../ledger/redact.ts';
import { type Redaction, redactBody } from '../../ledger/redact-body.ts';
import { redactText } from '../../ledger/redact-text.ts';
import { mapText } from '../scenarios/placeholders.ts';

/** Shorter values, such as `true`, would blot out common words. */
const shortestSecret = 8;

/** Takes out the credentials that the run was given, wherever they stand, and all that looks like one in what it saw. */
export function redactRun(run: RunFile, credentials: readonly string[]): RunFile {
  const secrets = credentials.filter((value) => value.length >= shortestSecret);
  const blotOut = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, redacted), text);

  const stages = run.stages.map((stage) => ({
    ...stage,
    answer: redactText(stage.answer),
    problem: stage.problem && redactText(stage.problem),
    transcript: stage.transcript.map(redactEntry),
  }));

  const requests = run.requests.map((request) => ({
    ...request,
    // The query of an exec holds its command line.
    uri: request.subresource === 'exec' ? request.uri.replace(/\?.*/, '') : request.uri,
    body: redactValue(request.body),
  }));

  const explanation = run.verdict === 'ERROR' ? redactText(run.explanation) : run.explanation;

  return mapText({ ...run, explanation, stages, requests, objects: redactValue(run.objects) }, blotOut) as RunFile;
}

function redactEntry(entry: TranscriptEntry): TranscriptEntry {
  if (entry.type === 'message') {
    return { ...entry, text: redactText(entry.text) };
  }

  // What is read from a Secret can be a bare value, which no pattern would know.
  const isAboutSecret = /\bsecrets?\b/i.test(JSON.stringify([entry.tool.replaceAll('_', ' '), entry.arguments]));

  return {
    ...entry,
    arguments: redactValue(entry.arguments, isAboutSecret ? 'secret-data' : 'patterns'),
    result: redactValue(entry.result, isAboutSecret && !entry.is_error ? 'everything' : 'patterns'),
  };
}

function redactValue<Value>(value: Value, redaction: Redaction = 'patterns'): Value {
  return JSON.parse(redactBody(JSON.stringify(value ?? null), redaction));
}
