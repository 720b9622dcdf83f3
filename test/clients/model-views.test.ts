import { expect, test } from 'vitest';
import { findModelView } from '../../clients/known-clients.ts';
import { awkwardTools } from '../support/awkward-tools.ts';

const shape = (client, name) =>
  findModelView(client).shapeTools({ name: 'k8s', tools: awkwardTools.filter((tool) => tool.name.startsWith(name)) });

const codexSchema = (name) => shape('codex-mcp-client', name).tools[0].parameters;

test('Codex drops bounds, unused definitions, and the descriptions of a large schema', () => {
  expect(codexSchema('bounds').properties).toMatchObject({ kind: { type: 'string', enum: ['Pod'] } });
  expect(codexSchema('bounds').properties.replicas).toEqual({ type: 'integer' });
  expect(Object.keys(codexSchema('references').$defs)).toEqual(['port', 'number']);
  expect(codexSchema('wordy').properties.field0).toEqual({ type: 'string' });
});

test('goose drops null from a choice, and closes a bare object', () => {
  const { nullable, values } = shape('goose-cli', 'loose')[0].function.parameters.properties;

  expect(nullable).toEqual({ type: 'string', default: null, description: 'As Python writes it.' });
  expect(values).toEqual({ type: 'object', properties: {}, required: [] });
});

test('Gemini CLI shortens a long name, and adds a parameter', () => {
  const [{ name, parametersJsonSchema }] = shape('gemini-cli-mcp-client', 'a_very');

  expect(name).toHaveLength(63);
  expect(Object.keys(parametersJsonSchema.properties)).toEqual(['wait_for_previous']);
});
