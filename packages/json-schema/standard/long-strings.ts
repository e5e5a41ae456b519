import { nodesOf } from '../documents/subschemas.js';
import { mapChildren, narrow } from '../shapes/matching.js';
import type { Shape } from '../shapes/shapes.js';
import type { JsonSchema } from '../types.js';
import { KEYWORD_MESSAGES } from '../validator/messages.js';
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
  if (typeof value === 'string') {
    return boundString(shape, value, (max) =>
      found.add(path, KEYWORD_MESSAGES.get('maxLength')?.(max, {}) as string),
    );
  }
  if (typeof value !== 'object' || value === null) return value;
  return mapChildren(narrow(shape, value), value, (childShape, child, key) =>
    found.full ? child : boundLongStrings(childShape, child, found, [...path, key]),
  );
}

function boundString(shape: Shape, text: string, refuse: (max: number) => void): string {
  if (text.length <= SLACK) return text;
  const variants = shape.filter((variant) => variant.admits(text));
  if (!variants.some((variant) => variant.keyword('pattern') !== undefined)) return text;
  const max = Math.max(...variants.map((each) => Number(each.keyword('maxLength') ?? Infinity)));
  // One character may count as two here.
  if (text.length <= 2 * max + SLACK) return text;
  const { length } = text.trim();
  if (length > 2 * max) {
    refuse(max);
    return text;
  }
  // Nothing lists whether the schema trims. If it does, less padding gives the same value. If not,
  // what is left is still too long, and the pattern gets no more than that.
  const start = text.length - text.trimStart().length;
  return text.slice(Math.max(0, start - max - 1), start + length + max + 1);
}
