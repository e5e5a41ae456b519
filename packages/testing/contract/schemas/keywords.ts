import { isObject, listOf, objectOf, type JsonObject } from '../json.js';

/** The types of JSON. An integer is a kind of number. */
export const JSON_TYPES = ['object', 'array', 'string', 'number', 'boolean', 'null'] as const;

/** One of the types of JSON. */
export type JsonType = (typeof JSON_TYPES)[number];

/** Keywords that only inform people and models. */
export const WORDING = ['title', 'description', 'examples', 'example', 'deprecated', '$comment'];

/** Keywords that hold a schema or a list of them, in 2020-12 or draft-07. */
export const HOLDS_SCHEMAS: ReadonlySet<string> = new Set([
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'contentSchema'],
  ...['items', 'prefixItems', 'additionalItems', 'contains', 'unevaluatedItems'],
  ...['additionalProperties', 'propertyNames', 'unevaluatedProperties'],
]);

/** Keywords that hold schemas by name. */
export const HOLDS_NAMED_SCHEMAS: ReadonlySet<string> = new Set([
  ...['$defs', 'definitions', 'properties', 'patternProperties'],
  ...['dependencies', 'dependentSchemas'],
]);

/** Whether a value has the form of a schema. */
export function isSchema(value: unknown): value is JsonObject | boolean {
  return typeof value === 'boolean' || isObject(value);
}

/** The direct subschemas of a node. What stands under any other keyword is data. */
export function subschemasOf(node: JsonObject): JsonObject[] {
  return Object.entries(node)
    .flatMap(([keyword, value]) => {
      if (HOLDS_SCHEMAS.has(keyword)) return value;
      return HOLDS_NAMED_SCHEMAS.has(keyword) ? Object.values(objectOf(value)) : [];
    })
    .filter(isObject);
}

/** Rebuilds a schema from its leaves up. */
export function rewrite(schema: unknown, change: (node: JsonObject) => JsonObject): unknown {
  if (!isObject(schema)) return schema;
  const inner = (child: unknown): unknown => rewrite(child, change);
  const entries = Object.entries(schema).map(([keyword, value]): [string, unknown] => {
    if (HOLDS_SCHEMAS.has(keyword))
      return [keyword, Array.isArray(value) ? listOf(value).map(inner) : inner(value)];
    if (!HOLDS_NAMED_SCHEMAS.has(keyword) || !isObject(value)) return [keyword, value];
    const named = Object.entries(value).map(([name, child]) => [name, inner(child)]);
    return [keyword, Object.fromEntries(named)];
  });
  return change(Object.fromEntries(entries));
}
