import { setTimeout as delay } from 'node:timers/promises';
import { describeCall } from '../collectors/otel/call-span.ts';
import { exportSpans } from '../collectors/otel/export-spans.ts';
import type { ExportSettings } from '../collectors/otel/settings.ts';
import type { Runtime } from './runtime.ts';

/** The last counts come in at the deadline, so their spans get a little longer. */
const pastDeadlineMs = 300;

/** The same runtime, sending a span for each call. `url` is the server's, unless it is on stdio. */
export function addTracing(runtime: Runtime, settings: ExportSettings, url: URL | undefined): Runtime {
  const spans = exportSpans(settings);
  const source = { run: runtime.settings.options.run, url };

  return {
    ...runtime,
    observer: (call) => spans.add(describeCall(call, source)),

    async close(deadline): Promise<void> {
      const spanDeadline = deadline.then(() => delay(pastDeadlineMs));

      await runtime.close(deadline);
      await spans.close(spanDeadline);
    },
  };
}
