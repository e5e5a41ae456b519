import fc from 'fast-check';

// Few names and small values, so that a random value often satisfies a random schema.
const name = fc.constantFrom('a', 'b');
const size = fc.nat(2);
const limit = fc.constantFrom(-1, 0, 0.5, 1, 2);
const scalar = fc.constantFrom(
  null,
  true,
  false,
  -1,
  0,
  0.5,
  1,
  1.5,
  2,
  3,
  '',
  'a',
  'b',
  'ab',
  'aab',
);
const TYPES = ['string', 'number', 'integer', 'boolean', 'null', 'array', 'object'];

const valueOf = (depth: number): fc.Arbitrary<unknown> =>
  depth === 0
    ? scalar
    : fc.oneof(
        scalar,
        fc.array(valueOf(depth - 1), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom('a', 'b', 'c'), valueOf(depth - 1), {
          maxKeys: 2,
          noNullPrototype: true,
        }),
      );

export const values = fc.oneof(valueOf(1), valueOf(2), valueOf(3));

const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: 1, maxLength: 2 });

/** Keywords that belong together, with `inner` for their subschemas. */
function groupsOf(inner: fc.Arbitrary<unknown>): Record<string, fc.Arbitrary<unknown>>[] {
  const types = fc.subarray(TYPES, { minLength: 1, maxLength: 3 });
  return [
    { type: types, enum: fc.uniqueArray(scalar, { minLength: 1, maxLength: 4 }) },
    { const: valueOf(1) },
    { type: fc.constantFrom('number', 'integer'), minimum: limit, exclusiveMaximum: limit },
    { maximum: limit, exclusiveMinimum: limit, multipleOf: fc.constantFrom(0.5, 1, 2) },
    { type: fc.constant('string'), minLength: size, maxLength: size, pattern: name },
    { type: fc.constant('array'), items: inner, prefixItems: few(inner), maxItems: size },
    { items: inner, minItems: size, uniqueItems: fc.boolean() },
    {
      type: fc.constant('object'),
      properties: fc.dictionary(name, inner, { noNullPrototype: true }),
      required: fc.uniqueArray(name),
      additionalProperties: inner,
    },
    {
      properties: fc.record({ a: fc.record({ const: name }), b: inner }),
      required: fc.constant(['a']),
    },
    { propertyNames: fc.record({ const: name }), minProperties: size, maxProperties: size },
    { patternProperties: fc.record({ '^a': inner }), additionalProperties: inner },
    { items: fc.constant({ $ref: '#/$defs/Shared' }) },
    { properties: fc.constant({ b: { $ref: '#/$defs/Shared' } }) },
    { anyOf: few(inner) },
    { oneOf: few(inner) },
    { allOf: few(inner) },
    { not: fc.record({ enum: few(scalar).map((list) => [...new Set(list)]) }) },
  ];
}

function nodeOf(depth: number): fc.Arbitrary<object> {
  const inner =
    depth === 0
      ? fc.boolean()
      : fc.oneof({ weight: 5, arbitrary: nodeOf(depth - 1) }, fc.boolean());
  const group = fc.oneof(...groupsOf(inner).map((model) => fc.record(model, { requiredKeys: [] })));
  return few(group).map((groups) => Object.assign({}, ...groups));
}

/** Changes one subschema: it loses a keyword, gains some, or becomes a member of a union. */
function edited(schema: object, [where, how, other]: [number, number, object]): any {
  const copy = JSON.parse(JSON.stringify(schema));
  const nodes: any[] = [copy, copy.$defs.Shared];
  for (const node of nodes) {
    const { properties = {}, items, prefixItems, additionalProperties, anyOf, oneOf, allOf } = node;
    const children = [
      Object.values(properties),
      items,
      prefixItems,
      additionalProperties,
      anyOf,
      oneOf,
      allOf,
    ];
    nodes.push(...children.flat().filter((child) => typeof child === 'object'));
  }
  const node = nodes[where % nodes.length];
  const keywords = Object.keys(node).filter((keyword) => keyword !== '$defs');
  if (how % 3 === 0) delete node[keywords[(how / 3) % keywords.length] ?? ''];
  else if (how % 3 === 1) Object.assign(node, other);
  else {
    const { $defs: _, ...member } = node;
    for (const keyword of keywords) delete node[keyword];
    node[how % 2 === 0 ? 'anyOf' : 'oneOf'] = [other, member];
  }
  return copy;
}

/** A schema before and after one or two edits, in either order. */
export const revisions = fc
  .tuple(nodeOf(2), nodeOf(1), few(fc.tuple(fc.nat(99), fc.nat(99), nodeOf(1))), fc.boolean())
  .map(([root, Shared, edits, undo]) => {
    const before = { ...root, $defs: { Shared } };
    const after = edits.reduce(edited, before);
    return undo ? [after, before] : [before, after];
  });
