#!/usr/bin/env node
import { runProxyBundle } from './proxy-bundle.ts';

// Codex gives a server one second to start. The proxy thus has a bundle of its own: one compiled file loads in a
// fraction of the time that the other commands' shared modules take.
if (process.argv[2] === 'proxy') {
  runProxyBundle();
} else {
  import(new URL('main.mjs', import.meta.url).href);
}
