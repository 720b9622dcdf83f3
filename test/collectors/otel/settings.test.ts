import { expect, test } from 'vitest';
import { readExportSettings } from '../../../collectors/otel/settings.ts';

const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://base/otlp/' };

test.each([
  [undefined, {}, undefined],
  [undefined, { OTEL_SERVICE_NAME: 'fleet' }, undefined],
  ['http://flag:4318', endpoint, 'http://flag:4318/v1/traces'],
  ['http://flag/v1/traces?key=1', {}, 'http://flag/v1/traces?key=1'],
  [undefined, endpoint, 'http://base/otlp/v1/traces'],
  [undefined, { ...endpoint, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://exact/spans' }, 'http://exact/spans'],
  [undefined, { OTEL_TRACES_EXPORTER: 'otlp' }, 'http://localhost:4318/v1/traces'],
  [undefined, { ...endpoint, OTEL_TRACES_EXPORTER: 'none' }, undefined],
  [undefined, { ...endpoint, OTEL_SDK_DISABLED: 'TRUE' }, undefined],
  [undefined, { ...endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, undefined],
  [undefined, { OTEL_EXPORTER_OTLP_ENDPOINT: 'localhost:4317' }, undefined],
])('--otlp %s with %j sends to %s', (flag, environment, url) => {
  expect(readExportSettings(flag, environment)?.url).toBe(url);
});
