import { asObject } from '../../input/json-value.ts';
import type { Definition, Version } from './definition.ts';
import { type Field, listFields, listProperties, listRules, readDescription } from './fields.ts';
import { createFinding, type Finding } from './findings.ts';
import { isUndescribedReference } from './references.ts';
import { splitWords, stem } from './words.ts';

/** With these alone beside its name, a description says nothing. The last few are what generators write. */
const fillerWords = new Set(
  `a an the of for to in on is are this that it its and or be as field value name object resource optional required
  specifies specify defines define represents holds contains set sets used use list
  schema api spec desired state auto generated derived type via custom`
    .split(/\s+/)
    .map(stem),
);

const minInformativeWords = 2;

/** Every model knows what goes in these. */
const familiarMaps = /(labels|annotations|nodeSelector|selector|limits|requests|overhead)$/i;

/** `kinds` are all the custom kinds that are linted together, which a reference may point at. */
export function findSchemaFaults(definition: Definition, version: Version, kinds: string[]): Finding[] {
  const stems = new Set(kinds.map((kind) => stem(kind.toLowerCase())));
  const fields = listFields(version);
  const properties = listProperties(version);
  const references = new Set(
    properties.filter((field) => isUndescribedReference(field, { own: definition.kind, stems })),
  );

  const described = [...fields.slice(0, 1), ...properties.filter((field) => !references.has(field))];

  return [
    ...[...references].map((field) =>
      createFinding('undescribed-reference', definition, field, 'does not say what kind of object it points at'),
    ),
    ...fields
      .filter(isFreeForm)
      .map((field) => createFinding('free-form-map', definition, field, 'takes any keys, so an agent must guess them')),
    ...listRules(version)
      .filter(({ hasMessage }) => !hasMessage)
      .map(({ field, rule, path }) =>
        createFinding(
          'rule-without-message',
          definition,
          { name: field.name, path },
          `has no message for its rule ${quote(rule)}`,
        ),
      ),
    ...described.flatMap((field) => judgeDescription(definition, field)),
  ];
}

function judgeDescription(definition: Definition, field: Field): Finding[] {
  const description = readDescription(field.schema);

  if (description === '') {
    return [createFinding('missing-description', definition, field, 'has no description')];
  }

  const nameWords = splitWords(field.key ?? definition.kind).map(stem);
  const known = new Set([...nameWords, stem(definition.plural), stem((field.key ?? definition.kind).toLowerCase())]);
  const informative = splitWords(description)
    .map(stem)
    .filter((word) => !known.has(word) && !fillerWords.has(word));

  return informative.length < minInformativeWords
    ? [createFinding('thin-description', definition, field, `is only described as ${quote(description)}`)]
    : [];
}

function isFreeForm({ name, schema }: Field): boolean {
  const values = schema.additionalProperties;
  const isOpen = schema['x-kubernetes-preserve-unknown-fields'] === true && !schema['x-kubernetes-embedded-resource'];
  const hasProperties = Object.keys(asObject(schema.properties)).length > 0;
  const isMapOfRecords = 'properties' in asObject(values);

  return !hasProperties && !familiarMaps.test(name) && (isOpen || (Boolean(values) && !isMapOfRecords));
}

function quote(text: string): string {
  const line = text.replace(/\s+/g, ' ');

  return `"${line.length > 100 ? `${line.slice(0, 99)}…` : line}"`;
}
