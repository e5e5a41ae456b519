import { nodesOf } from '../documents/subschemas.js';
import { admits, mapChildren, narrow } from '../shapes/matching.js';
import type { Shape, Variant } from '../shapes/shapes.js';
import type { JsonSchema } from '../types.js';
import { KEYWORD_MESSAGES } from '../validator/messages.js';
import { isJsonObject } from '../values/json.js';
import type { ViolationList } from '../values/violations.js';

/** Room for what a schema takes out of a string before it counts. */
const SLACK = 100;

/** Whether a schema may have a string with both a `maxLength` and a `pattern`. */
export function hasBoundedPattern(schema: JsonSchema): boolean {
  const nodes = nodesOf(schema);
  return ['maxLength', 'pattern'].every((keyword) => nodes.some((node) => keyword in node));
}

/**
 * Reports the strings with a pattern that are far too long. A library would still run the pattern,
 * which on a few kilobytes can take seconds. Gives the value for the library, with less padding.
 */
export function boundLongStrings(
  shape: Shape,
  value: unknown,
  found: ViolationList,
  path: readonly (string | number)[] = [],
): unknown {
  if (typeof value === 'string')
    return boundString(shape, value, (message) => found.add(path, message));
  if (typeof value !== 'object' || value === null) return value;

  const matching = narrow(shape, value, mayTakeTag);
  const variants = matching.length > 0 ? matching : shape.filter((each) => each.admits(value));
  const named = boundKeys(variants, value, (key, message) =>
    found.add([...path, key], `is not an allowed name: it ${message}`),
  );
  return mapChildren(variants, named, (childShape, child, key) => {
    if (found.full) return child;
    // The library tries each variant, and if none matches, one that ignores the child cannot save it.
    const judges =
      matching.length > 0 ? childShape : childShape.filter(({ nodes }) => nodes.length > 0);
    return boundLongStrings(judges, child, found, [...path, key]);
  });
}

/** A tag under `.catch()` takes any value, and is listed with a default. */
function mayTakeTag(shape: Shape, tag: unknown): boolean {
  return admits(shape, tag) || shape.some((variant) => variant.keyword('default') !== undefined);
}

/** Zod may let other keys through in an intersection, and in a loose record of a union. */
function isPlainRecord({ nodes, names }: Variant): boolean {
  const objects = nodes.filter((node) => 'properties' in node || 'additionalProperties' in node);
  return objects.length === 1 && names.length === 1;
}

function boundKeys(
  variants: Shape,
  value: object,
  refuse: (key: string, message: string) => void,
): object {
  if (!isJsonObject(value) || Object.keys(value).every((key) => key.length <= SLACK)) return value;
  if (!variants.every(isPlainRecord)) return value;
  const names = variants.flatMap((variant) => variant.names);
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [
      boundString(names, key, (message) => refuse(key, message)),
      child,
    ]),
  );
}

function boundString(shape: Shape, text: string, refuse: (message: string) => void): string {
  if (text.length <= SLACK) return text;
  const variants = shape.filter((variant) => variant.admits(text));
  if (!variants.some((variant) => variant.keyword('pattern') !== undefined)) return text;
  const max = Math.max(...variants.map((each) => Number(each.keyword('maxLength') ?? Infinity)));
  // One character may count as two here.
  if (text.length <= 2 * max + SLACK) return text;
  const { length } = text.trim();
  if (length > 2 * max) {
    refuse(KEYWORD_MESSAGES.get('maxLength')?.(max, {}) as string);
    return text;
  }
  // Nothing lists whether the schema trims. If it does, less padding gives the same value. If not,
  // what is left is still too long, and the pattern gets no more than that.
  const start = text.length - text.trimStart().length;
  return text.slice(Math.max(0, start - max - 1), start + length + max + 1);
}
