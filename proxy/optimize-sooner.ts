/** A changed flag voids the bytecode of Node's own modules, so the start goes first. */
const afterStartMs = 1000;

/**
 * The V8 of Node 20 leaves a short function unoptimized for thousands of calls, which adds about a tenth to a small
 * round trip. Later versions lack this flag.
 */
export function optimizeSooner(): void {
  if (!process.versions.v8.startsWith('11.3.')) {
    return;
  }

  setTimeout(async () => {
    const { setFlagsFromString } = await import('node:v8');

    setFlagsFromString('--interrupt-budget=10000');
  }, afterStartMs).unref();
}
