import { lazy } from '../lazy.js';
import type { McpSchema } from '../types.js';
import { keysAsCopied, type JsonObject } from '../values/json.js';
import { ViolationList } from '../values/violations.js';
import { mapChildren, narrow } from './matching.js';
import { Shapes, type Shape } from './shapes.js';

const TOO_LARGE = 'is too large to be read exactly as a number';

/**
 * Refuses a number past 2^53 where an integer or a string is wanted. Parsing the message may have
 * rounded it, and the nearest integer is another record's id.
 */
export function refusingUnsafeIntegers<T>(
  schema: McpSchema<T>,
  maxViolations: number,
): McpSchema<T> {
  const shapes = lazy(() => new Shapes(schema.jsonSchema));
  return {
    jsonSchema: schema.jsonSchema,
    parse(value) {
      if (!holdsUnsafe(value)) return schema.parse(value);
      const found = new ViolationList(maxViolations);
      report(shapes().root, value, [], found);
      return found.items.length > 0 ? { violations: found.items } : schema.parse(value);
    },
  };
}

function holdsUnsafe(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(holdsUnsafe);
  return keysAsCopied(value).some((key) => holdsUnsafe((value as JsonObject)[key]));
}

function report(
  shape: Shape,
  value: unknown,
  path: readonly (string | number)[],
  found: ViolationList,
): void {
  if (typeof value === 'object' && value !== null) {
    mapChildren(narrow(shape, value), value, (childShape, child, key) => {
      if (!found.full) report(childShape, child, [...path, key], found);
      return child;
    });
    return;
  }
  if (!holdsUnsafe(value)) return;
  // An enumeration decides for itself, and whoever takes fractions expects rounding.
  const takes = (type: string): boolean =>
    shape.some(({ types, values }) => types.has(type) && values === undefined);
  if (takes('number')) return;
  if (takes('string')) found.add(path, `${TOO_LARGE}: send it as a string`);
  else if (takes('integer'))
    found.add(path, `${TOO_LARGE}: the limit is ±${Number.MAX_SAFE_INTEGER}`);
}
