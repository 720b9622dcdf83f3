import { setTimeout as delay } from 'node:timers/promises';
import { addTool, say, text } from './content.mjs';

const choices = ['first', 'second', 'third'];
const titled = choices.map((choice) => ({ const: choice, title: choice.toUpperCase() }));

const forms = {
  test_elicitation: { username: { type: 'string' }, email: { type: 'string' } },
  test_elicitation_sep1034_defaults: {
    name: { type: 'string', default: 'John Doe' },
    age: { type: 'integer', default: 30 },
    score: { type: 'number', default: 95.5 },
    status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
    verified: { type: 'boolean', default: true },
  },
  test_elicitation_sep1330_enums: {
    untitledSingle: { type: 'string', enum: choices },
    titledSingle: { type: 'string', oneOf: titled },
    legacyEnum: { type: 'string', enum: choices, enumNames: titled.map(({ title }) => title) },
    untitledMulti: { type: 'array', items: { type: 'string', enum: choices } },
    titledMulti: { type: 'array', items: { anyOf: titled } },
  },
};

export const samplingParams = { messages: [{ role: 'user', content: text('Say something') }], maxTokens: 100 };

/** Tools that send the client notifications or requests while they run. */
export function addConversations(server, notifier) {
  addTool(server, 'test_tool_with_logging', logSteps);
  addTool(server, 'test_logging_tool', logSteps);
  addTool(server, 'test_tool_with_progress', reportProgress);
  addTool(server, 'test_sampling', ({ mcpReq }) => ask(mcpReq, 'sampling/createMessage', samplingParams));

  for (const [name, properties] of Object.entries(forms)) {
    const params = { message: 'Fill this in', requestedSchema: { type: 'object', properties } };

    addTool(server, name, ({ mcpReq }) => ask(mcpReq, 'elicitation/create', params));
  }

  addTool(server, 'test_trigger_tool_change', async () => {
    await (notifier ? notifier.toolsChanged() : server.sendToolListChanged());

    return say('Announced');
  });

  addTool(server, 'test_trigger_prompt_change', async () => {
    await (notifier ? notifier.promptsChanged() : server.sendPromptListChanged());

    return say('Announced');
  });
}

async function ask(request, method, params) {
  return say(JSON.stringify(await request.send({ method, params })));
}

async function logSteps({ mcpReq }) {
  for (const step of choices) {
    await mcpReq.log('info', step);
    await delay(20);
  }

  return say('Logged');
}

async function reportProgress({ mcpReq }) {
  const progressToken = mcpReq._meta?.progressToken;

  for (const progress of progressToken === undefined ? [] : [0, 50, 100]) {
    await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, total: 100 } });
    await delay(20);
  }

  return say('Done');
}
