import { once } from 'node:events';
import { z } from 'zod';

const history = [];
const reads = { readOnlyHint: true };
const inputSchema = z.object({
  namespace: z.string().meta({ 'x-mcp-header': 'Namespace' }),
  name: z.string().optional(),
});

export const confirmation = {
  message: 'Go on?',
  requestedSchema: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
};

export const say = (text) => ({ content: [{ type: 'text', text }] });

/** The same tools on either SDK. `adapt` turns that SDK's context into `{ signal, meta, notify, confirm }`. */
export function addTools(server, adapt) {
  const add = (name, annotations, run) =>
    server.registerTool(name, { inputSchema, annotations }, (args, context) => run(args, adapt(context)));

  add('pods_list', reads, ({ namespace }) => say(`${namespace}: pod né 日本 🚀`));
  add('pods_log', reads, () => say('a line of the log\n'.repeat(20_000)));
  add('pods_get', reads, () => ({ ...say('No such pod'), isError: true }));
  add('events_list', reads, () => say(history.join()));
  add('owner_get', reads, (_args, { confirm }) => confirm());

  add('pods_delete', { destructiveHint: true }, () => {
    history.push('deleted');

    return say('Deleted');
  });

  add('pods_watch', reads, async (_args, { signal, meta, notify }) => {
    const aborted = once(signal, 'abort');

    await notify({ method: 'notifications/progress', params: { progressToken: meta.progressToken, progress: 1 } });
    await aborted;
    history.push('cancelled');

    return say('Too late');
  });

  return server;
}
