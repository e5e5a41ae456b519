import { warningsFor } from './warnings.js';

const inputSchema = { type: 'object' };
const lines = (...tools: Parameters<typeof warningsFor>[0]) =>
  warningsFor(tools).map(({ path, message }) => `${path} ${message}`);

it.each([
  ['a.b', 'has a dot'],
  ['a'.repeat(65), 'over 64 characters'],
  ['a b', 'may hold only'],
])('warns of the name %s', (name, words) => {
  expect(lines({ name, inputSchema })).toEqual([expect.stringContaining(words)]);
});

it('warns of a name that is listed twice', () => {
  const tool = { name: 'a', inputSchema };
  expect(lines(tool, tool)).toEqual([expect.stringContaining('listed twice')]);
});

it.each([
  [undefined, 'is missing'],
  [{ type: 'string' }, 'does not have the type "object"'],
  [{ type: 'object', oneOf: [] }, '"oneOf" at its root'],
  [{ type: 'object', $schema: 'http://json-schema.org/draft-07/schema#' }, '"$schema"'],
])('warns of the root %j', (root, words) => {
  expect(lines({ name: 'a', inputSchema: root })).toEqual([expect.stringContaining(words)]);
});

it.each([
  [{ type: 'date' }, 'has the type "date"'],
  [{ type: ['array', 'null'] }, 'is an array with no "items"'],
  [{ enum: ['a'] }, 'is an enum with no "type"'],
  [{ type: 'string', nullable: true }, `has OpenAPI's "nullable"`],
  [{ type: 'string', example: 'a' }, `has OpenAPI's "example"`],
  [{ $ref: '#' }, 'has a "$ref", which some'],
  [{ $ref: '#/$defs/a~1b%20c' }, 'has a "$ref", which some'],
  [{ $ref: '#named' }, 'has a "$ref", which some'],
  [{ $ref: '#/$defs/constructor' }, 'has a "$ref" to "#/$defs/constructor", which is not'],
  [{ $ref: 'other.json' }, 'has a "$ref" to "other.json", which is not'],
])('finds %j at any depth', (schema, words) => {
  const outputSchema = {
    properties: { rows: { items: { anyOf: [true, schema] } } },
    $defs: { 'a/b c': { $anchor: 'named' } },
  };
  expect(lines({ name: 'a', inputSchema, outputSchema })).toEqual([
    expect.stringContaining(`outputSchema.properties.rows.items.anyOf.1 ${words}`),
  ]);
});

it("takes neither a property's name nor a default for a keyword", () => {
  const properties = { example: { type: 'object', default: { enum: [], type: 'date' } } };
  expect(lines({ name: 'a'.repeat(64), inputSchema: { type: 'object', properties } })).toEqual([]);
});
