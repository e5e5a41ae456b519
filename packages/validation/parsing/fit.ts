import { types } from 'node:util';
import type { Model, Shape } from '../dto/model.js';
import { isList, isPlain, isRecord } from '../values.js';

/** Why a value is not of a shape's type, whatever it holds. */
export function misfit(shape: Shape, value: unknown): string | undefined {
  switch (shape.kind) {
    case 'any':
      return undefined;
    case 'scalar':
      return shape.parse(value).violations?.[0]?.message;
    case 'array':
      return isList(value) || types.isSet(value) ? undefined : 'must be an array';
    default:
      return isRecord(value) ? undefined : 'must be an object';
  }
}

/** The items of an array or the entries of a map. */
export function membersOf(value: unknown): Iterable<[string | number, unknown]> {
  if (isList(value)) return value.entries();
  if (types.isSet(value)) return [...value].entries();
  return types.isMap(value) ? (value as Map<string, unknown>) : Object.entries(value as object);
}

/** Whether a value has a shape's type, down to but not into the classes that it holds. */
export function fits(shape: Shape, value: unknown): boolean {
  if (misfit(shape, value) !== undefined) return false;
  if (shape.kind !== 'array' && shape.kind !== 'map') return true;
  for (const [, member] of membersOf(value)) if (!fits(shape.members, member)) return false;
  return true;
}

/** The class that an object is, or is to become. */
export function modelOf(shape: Shape, value: Record<string, unknown>): Model | undefined {
  if (shape.kind !== 'union') return shape.kind === 'object' ? shape.model : undefined;
  if (isPlain(value)) return shape.variants.get(value[shape.tag]);
  const prototype: unknown = Object.getPrototypeOf(value);
  return [...shape.variants.values()].find(({ type }) => type.prototype === prototype);
}
