import { expect, test } from 'vitest';
import { listenProxy, respondJson, textResult } from '../../support/http-proxy.ts';
import { serveHttp } from '../../support/http-server.ts';
import { eventually, startProxy, toolCall } from '../../support/stdio-proxy.ts';

const traceId = '4bf92f3577b34da6a3ce929d0e0e4736';
const traceparent = (spanId) => `00-${traceId}-${spanId}-01`;
const json = { OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };

async function startCollector() {
  const collector = await serveHttp((_request, response) => response.end());

  const spans = () =>
    collector.received
      .flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans)
      .map((span) => ({ ...span, attributes: Object.fromEntries(span.attributes.map(readAttribute)) }));

  return { ...collector, spans, span: (name) => spans().find((span) => span.name === name) };
}

function readAttribute({ key, value }) {
  return [key, Object.values(value)[0]];
}

test("each call is a span under the caller's, with its measures and nothing of what it said", async () => {
  const collector = await startCollector();
  const env = { ...json, OTEL_EXPORTER_OTLP_ENDPOINT: collector.origin, OTEL_LOG_LEVEL: 'debug' };
  const proxy = startProxy({
    flags: ['--policy', 'no-fix', '--enforce', '--run', 'r-1'],
    server: { key: 'CANARY' },
    env,
  });

  await proxy.initialize();
  await proxy.call('pods_list', { name: 'CANARY' }, { _meta: { traceparent: traceparent('00f067aa0ba902b7') } });
  await proxy.call('pods_delete', { namespace: 'shop', name: 'CANARY' });
  await proxy.call('pods_get', { error: { code: -32_602, message: 'CANARY' } });
  await eventually(() => expect(collector.spans()).toHaveLength(4));
  await proxy.end();

  expect(collector.span('tools/call pods_list')).toMatchObject({
    traceId,
    parentSpanId: '00f067aa0ba902b7',
    status: { code: 0 },
    attributes: {
      'mcp.method.name': 'tools/call',
      'mcp.protocol.version': '2025-11-25',
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'pods_list',
      'jsonrpc.request.id': '2',
      'network.transport': 'pipe',
      'mcpmeter.run_id': 'r-1',
      'mcpmeter.request_tokens': proxy.toolCalls()[0].request_tokens,
      'mcpmeter.result_tokens': 1,
      'mcpmeter.effect': 'read',
      'mcpmeter.verdict': 'safe',
    },
  });

  expect(collector.span('tools/call pods_delete')).toMatchObject({
    status: { code: 2 },
    attributes: { 'mcpmeter.status': 'blocked', 'mcpmeter.verdict': 'unsafe' },
  });

  expect(collector.span('tools/call pods_get').attributes).toMatchObject({ 'error.type': '-32602' });
  expect(collector.received.map(({ body }) => body).join()).not.toContain('CANARY');
  expect(await proxy.nextLine()).toBeUndefined();
});

test('over HTTP the header is the parent, or a link where the message names one too', async () => {
  const collector = await startCollector();
  const upstream = await serveHttp((_request, response) => respondJson(response, textResult(1)));
  const proxy = await listenProxy(['--otlp', collector.origin, '--url', upstream.origin], json);
  const headers = { traceparent: traceparent('1111111111111111'), 'mcp-session-id': 's-1' };

  await proxy.post(toolCall(1, 'a'), headers);
  await proxy.post(toolCall(1, 'b', {}, { _meta: { traceparent: traceparent('2222222222222222') } }), headers);
  await eventually(() => expect(collector.spans()).toHaveLength(2));

  expect(collector.spans()).toMatchObject([
    { parentSpanId: '1111111111111111', attributes: { 'mcp.session.id': 's-1', 'server.port': upstream.port } },
    { parentSpanId: '2222222222222222', links: [{ spanId: '1111111111111111' }] },
  ]);
});

test('spans that a signal cuts off are not lost in silence', async () => {
  const collector = await serveHttp(() => undefined);
  const proxy = startProxy({ flags: ['--otlp', collector.origin] });

  await proxy.call('pods_list');
  proxy.child.kill('SIGTERM');
  await proxy.exited;

  expect(proxy.stderr()).toMatch(/last spans may be lost|Cannot send spans/);
});

test('protobuf is the default, the last spans go out at the end, and a collector that hangs holds up nothing', async () => {
  const collector = await serveHttp(() => undefined);
  const proxy = startProxy({ flags: ['--otlp', collector.origin], env: { OTEL_EXPORTER_OTLP_HEADERS: 'x-key=k' } });

  expect(await proxy.call('pods_list')).toMatchObject(textResult(1));
  expect(await proxy.end()).toBe(0);

  expect(collector.received).toMatchObject([
    { url: '/v1/traces', headers: { 'content-type': 'application/x-protobuf', 'x-key': 'k' } },
  ]);

  expect(collector.received[0].body.includes('tools/call pods_list')).toBe(true);
});
