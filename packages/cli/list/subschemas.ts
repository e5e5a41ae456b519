import { unescape } from 'node:querystring';
import { isObject } from '../is-object.js';

/** Keywords that hold a schema, or a list of them. */
const NESTING = [
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
];

/** Keywords that hold schemas by name. */
const NAMING = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];

/** A schema and each one inside it, with its path. A `default` or a property's name is none. */
export function* subschemas(
  schema: unknown,
  path: string,
): Iterable<[string, Record<string, unknown>]> {
  if (!isObject(schema)) return;
  yield [path, schema];
  for (const [keyword, value] of Object.entries(schema)) {
    const isNesting = NESTING.includes(keyword);
    if (isNesting ? Array.isArray(value) : NAMING.includes(keyword) && isObject(value)) {
      for (const [key, each] of Object.entries(value as object)) {
        yield* subschemas(each, `${path}.${keyword}.${key}`);
      }
    } else if (isNesting) {
      yield* subschemas(value, `${path}.${keyword}`);
    }
  }
}

/** Whether a `$ref` leads to something in this schema, by pointer, anchor or id. */
export function resolvesWithin(root: unknown, ref: string): boolean {
  if (ref !== '#' && !ref.startsWith('#/')) {
    return [...subschemas(root, '')].some(
      ([, { $id, $anchor }]) =>
        $id === ref || (typeof $anchor === 'string' && `#${$anchor}` === ref),
    );
  }
  let target = root;
  for (const token of unescape(ref).split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    if (typeof target !== 'object' || target === null || !Object.hasOwn(target, key)) return false;
    target = (target as Record<string, unknown>)[key];
  }
  return true;
}
