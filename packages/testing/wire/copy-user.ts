/**
 * Authentication makes a user anew for each request, so what a guard writes on one reaches no other.
 * An instance of a class is kept as it is, since a copy would lose its private fields.
 */
export function copyUser(value: unknown, copies: Map<object, object> = new Map()): unknown {
  if (!isPlain(value)) return value;
  const known = copies.get(value);
  if (known) return known;
  const copy = Array.isArray(value) ? [] : {};
  copies.set(value, copy);
  for (const [key, each] of Object.entries(value)) Reflect.set(copy, key, copyUser(each, copies));
  return copy;
}

function isPlain(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false;
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}
