import { isDeepStrictEqual } from 'node:util';
import { isList, isPlain, isPrimitive, prototypeChain, type Class } from '../values.js';

/** A new instance of a DTO, which shows what its initializers set. */
export type Sample = Record<string, unknown>;

// A number this large in an initializer is a timestamp, which two samples may well share.
const TIMESTAMP = 1e9;

/** The method or accessor of that name. */
export function inheritedDescriptor(type: Class, property: string): PropertyDescriptor | undefined {
  return prototypeChain(type.prototype)
    .map((prototype) => Object.getOwnPropertyDescriptor(prototype, property))
    .find(Boolean);
}

export function isSettable(
  property: string,
  inherited: PropertyDescriptor | undefined,
  initial: unknown,
): boolean {
  if (property in Object.prototype || typeof initial === 'function') return false;
  return !inherited || inherited.set !== undefined;
}

/** An initial value that is the same for every instance, and so on every replica. */
export function constantOf(initial: unknown, again: unknown): unknown {
  return isDeepStrictEqual(initial, again) && isTimeless(initial) ? initial : undefined;
}

function isTimeless(value: unknown): boolean {
  if (isList(value) || isPlain(value)) return Object.values(value).every(isTimeless);
  if (typeof value === 'number') return Math.abs(value) < TIMESTAMP;
  if (typeof value === 'string') return !/^\d{4}-\d\d-\d\d/.test(value);
  return value === null || isPrimitive(value);
}
