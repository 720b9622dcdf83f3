import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { tracing } from '@opentelemetry/sdk-node';
import { expect, test } from 'vitest';
import { startCollector } from '../../support/collector.ts';
import { sendHttp } from '../../support/http-server.ts';
import { ledgerWith } from '../../support/ledger-rows.ts';
import { query } from '../../support/mcpmeter.ts';

test('spans count once in either encoding, and totals and content are dropped', async () => {
  const ledger = ledgerWith([]);
  const { origin, stop } = await startCollector(['otlp', '--ledger', ledger, '--run', 'r']);

  for (const [Exporter, id] of [
    [JsonExporter, 'json'],
    [ProtobufExporter, 'protobuf'],
  ]) {
    const processor = new tracing.SimpleSpanProcessor(new Exporter({ url: `${origin}/v1/traces` }));
    const provider = new tracing.BasicTracerProvider({ spanProcessors: [processor] });

    for (const operation of ['invoke_agent', 'chat', 'chat']) {
      const attributes = {
        'gen_ai.operation.name': operation,
        'gen_ai.conversation.id': 's',
        'gen_ai.response.id': operation === 'chat' ? id : undefined,
        'gen_ai.usage.input_tokens': 100,
        'gen_ai.usage.cache_read.input_tokens': 0,
        'gen_ai.input.messages': 'FAKE-CANARY',
      };

      provider.getTracer('test').startSpan('FAKE-CANARY', { attributes }).end();
    }

    await provider.forceFlush();
    await provider.shutdown();
  }

  const expected = { run_id: 'r', agent_session: 's', input_tokens: 100, cached_tokens: 0, output_tokens: null };

  expect(await stop()).toBe(0);
  expect(query(ledger, 'SELECT * FROM model_calls ORDER BY response_id')).toMatchObject([
    { ...expected, response_id: 'json' },
    { ...expected, response_id: 'protobuf' },
  ]);
  expect(readFileSync(ledger).includes('CANARY')).toBe(false);
});

test('Codex’s logs count once when sent again, and a bad body is refused without being quoted', async () => {
  const ledger = ledgerWith([]);
  const { origin } = await startCollector(['otlp', '--ledger', ledger]);
  const completed = { 'event.name': 'codex.sse_event', 'event.kind': 'response.completed', 'conversation.id': 't' };

  const logRecords = [completed, { ...completed, input_token_count: '100', output_token_count: '7' }].map((values) => ({
    observedTimeUnixNano: '1796126400000000000',
    attributes: Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } })),
  }));

  const body = JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords }] }] });
  const json = { 'content-type': 'application/json' };
  const post = (path, options) => sendHttp(`${origin}/v1/${path}`, { headers: json, ...options });

  expect(await post('logs', { body: '{FAKE-CANARY' })).toMatchObject({
    status: 400,
    text: expect.not.stringContaining('CANARY'),
  });
  expect(await post('traces', { body: Buffer.from([10, 200]), headers: {} })).toMatchObject({ status: 400 });
  expect(await post('metrics', { body: '{}' })).toMatchObject({ status: 200 });
  expect(await post('logs', { body })).toMatchObject({ status: 200, text: '{}' });
  expect(await post('logs', { body: gzipSync(body), headers: { ...json, 'content-encoding': 'gzip' } })).toMatchObject({
    status: 200,
  });

  expect(query(ledger, 'SELECT * FROM model_calls')).toMatchObject([
    { source: 'otlp', agent_session: 't', started_at: '2026-12-01T12:00:00.000Z', input_tokens: 100, output_tokens: 7 },
  ]);
});
