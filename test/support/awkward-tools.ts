const tool = (name, properties, rest = {}) => ({
  name,
  description: `Shows how a client treats ${name}.`,
  inputSchema: { type: 'object', properties, ...rest },
});

const manyFields = (count, field) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`field${index}`, field]));

/** Tools whose schemas each client rewrites in its own way. */
export const awkwardTools = [
  tool(
    'bounds',
    {
      replicas: { type: 'integer', title: 'Replicas', minimum: 0, maximum: 99, default: 1, examples: [3] },
      name: { type: 'string', pattern: '^[a-z]+$', minLength: 1, format: 'hostname', description: 'Its name.' },
      kind: { const: 'Pod' },
      mode: { enum: ['a', 'b'] },
    },
    { $schema: 'http://json-schema.org/draft-07/schema#', required: ['name'], additionalProperties: false },
  ),
  tool('loose-types.v2', {
    list: { type: 'array', minItems: 1, maxItems: 3 },
    anything: { description: 'Has no type.' },
    values: { type: 'object' },
    labels: { type: 'object', additionalProperties: { type: 'string', minLength: 1 } },
    rows: { type: 'array', items: { type: 'object' } },
    optional: { type: ['string', 'null'] },
    nullable: { anyOf: [{ type: 'string' }, { type: 'null' }], default: null, description: 'As Python writes it.' },
    either: { oneOf: [{ type: 'string' }, { type: 'object' }] },
  }),
  tool(
    'references',
    { port: { $ref: '#/$defs/port' } },
    {
      $defs: {
        port: { type: 'object', properties: { number: { $ref: '#/$defs/number' } } },
        number: { type: 'integer', minimum: 1 },
        unused: { type: 'object', description: 'Nothing refers to this definition.' },
      },
    },
  ),
  tool('wordy', manyFields(40, { type: 'string', description: 'One of very many fields. '.repeat(6) })),
  tool(`a_${'very_'.repeat(14)}long_name`, {}),
  { name: 'bare', inputSchema: { type: 'object' } },
];
