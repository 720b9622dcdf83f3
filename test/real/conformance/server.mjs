// The conformance suite calls tools, prompts and resources by fixed names. This server has them.
import { McpServer } from '@modelcontextprotocol/server';
import { serveSdk2 } from '../../support/http-servers/serve-sdk2.mjs';
import { addContent } from './content.mjs';
import { addConversations } from './conversations.mjs';
import { addRoundTrips, stateCodec } from './round-trips.mjs';

const capabilities = { logging: {}, completions: {}, resources: { subscribe: true } };

serveSdk2((notifier) => {
  const options = { capabilities, requestState: { verify: stateCodec.verify } };
  const server = new McpServer({ name: 'conformance-fixture', version: '1.0.0' }, options);

  addContent(server);
  addConversations(server, notifier);
  addRoundTrips(server);

  return server;
});
