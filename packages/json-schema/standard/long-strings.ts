import { nodesOf } from '../documents/subschemas.js';
import { mapChildren, narrow } from '../shapes/matching.js';
import type { Shape } from '../shapes/shapes.js';
import type { JsonSchema } from '../types.js';
import { KEYWORD_MESSAGES } from '../validator/messages.js';
import type { ViolationList } from '../values/violations.js';

/** Room for the white space that a schema trims before it counts. */
const PADDING = 100;

/** Whether a schema may have a string with both a `maxLength` and a `pattern`. */
export function hasBoundedPattern(schema: JsonSchema): boolean {
  const nodes = nodesOf(schema);
  return ['maxLength', 'pattern'].every((keyword) => nodes.some((node) => keyword in node));
}

/**
 * Reports the strings with a pattern that are far too long. A library would still run the pattern,
 * which on a few kilobytes can take seconds.
 */
export function reportLongStrings(
  shape: Shape,
  value: unknown,
  found: ViolationList,
  path: readonly (string | number)[] = [],
): void {
  if (typeof value === 'object' && value !== null) {
    mapChildren(narrow(shape, value), value, (childShape, child, key) => {
      if (!found.full) reportLongStrings(childShape, child, found, [...path, key]);
      return child;
    });
    return;
  }
  if (typeof value !== 'string' || value.length <= PADDING) return;
  const variants = shape.filter((variant) => variant.admits(value));
  if (!variants.some((variant) => variant.keyword('pattern') !== undefined)) return;
  const max = Math.max(...variants.map((each) => Number(each.keyword('maxLength') ?? Infinity)));
  // One character may count as two here.
  if (value.length > 2 * max + PADDING)
    found.add(path, KEYWORD_MESSAGES.get('maxLength')?.(max, {}) as string);
}
