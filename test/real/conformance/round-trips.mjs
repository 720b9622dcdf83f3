import { randomBytes } from 'node:crypto';
import {
  CLIENT_CAPABILITIES_META_KEY,
  createRequestStateCodec,
  inputRequired,
  inputResponse,
} from '@modelcontextprotocol/server';
import { addTool, prompt, say, text } from './content.mjs';
import { samplingParams } from './conversations.mjs';

export const stateCodec = createRequestStateCodec({ key: randomBytes(32) });

const sampling = inputRequired.createMessage(samplingParams);
const roots = inputRequired.listRoots();
const confirm = askFor('ok', 'boolean');

/** For each tool, what it asks of the client in each round. */
const roundsByTool = {
  test_input_required_result_elicitation: [{ user_name: askFor('name') }],
  test_input_required_result_sampling: [{ capital_question: sampling }],
  test_input_required_result_list_roots: [{ client_roots: roots }],
  test_input_required_result_request_state: [{ confirm }],
  test_input_required_result_tampered_state: [{ confirm }],
  test_input_required_result_multiple_inputs: [{ user_name: askFor('name'), greeting: sampling, client_roots: roots }],
  test_input_required_result_multi_round: [{ step1: askFor('name') }, { step2: askFor('color') }],
  test_streaming_elicitation: [{ confirm }],
  test_missing_capability: [{ greeting: sampling }],
};

/** What needs input from the client, in the stateless revision's way. */
export function addRoundTrips(server) {
  for (const [name, rounds] of Object.entries(roundsByTool)) {
    addTool(server, name, async ({ mcpReq }) => (await askInRounds(mcpReq, rounds)) ?? say('state-ok'));
  }

  addTool(server, 'test_input_required_result_capabilities', async ({ mcpReq }) => {
    const canSample = mcpReq.envelope?.[CLIENT_CAPABILITIES_META_KEY]?.sampling;

    return (await askInRounds(mcpReq, [canSample ? { greeting: sampling } : { confirm }])) ?? say('Thanks');
  });

  server.registerPrompt(
    'test_input_required_result_prompt',
    { description: 'A fixture' },
    async ({ mcpReq }) => (await askInRounds(mcpReq, [{ user_context: askFor('context') }])) ?? prompt(text('Thanks')),
  );
}

/** Undefined once the last round is answered. */
async function askInRounds(request, rounds) {
  const asked = request.requestState()?.round ?? 0;
  const hasAnswer = (key) => inputResponse(request.inputResponses, key).kind !== 'missing';
  const round = Object.keys(rounds[asked]).every(hasAnswer) ? asked + 1 : asked;

  return (
    rounds[round] && inputRequired({ inputRequests: rounds[round], requestState: await stateCodec.mint({ round }) })
  );
}

function askFor(field, type = 'string') {
  const requestedSchema = { type: 'object', properties: { [field]: { type } }, required: [field] };

  return inputRequired.elicit({ message: `Give ${field}`, requestedSchema });
}
