import { types } from 'node:util';

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** JSON text of the app's data. A BigInt becomes a decimal string, and a cycle throws. */
export function toJsonText(value: unknown): string {
  let text: string | undefined;
  try {
    text = JSON.stringify(value);
  } catch {
    // Only now, as a replacer makes it several times slower.
    text = JSON.stringify(value, (_key, item: unknown) =>
      typeof item === 'bigint' ? item.toString() : item,
    );
  }
  if (text === undefined) throw new TypeError(`A value of type ${typeof value} has no JSON form`);
  return text;
}

/** A deep copy that holds only what JSON can carry. */
export function toJsonValue<T>(value: T): T {
  return JSON.parse(toJsonText(value)) as T;
}

export function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) {
    for (const key in value) deepFreeze(value[key]);
    Object.freeze(value);
  }
  return value;
}

const MAX_SPREAD_KEYS = 127;

const keysOfLargeCopies = new WeakMap<object, readonly string[]>();

/** A deep copy of parsed JSON, at a fraction of the cost of `structuredClone` for a small value. */
export function copyJson(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyJson);
  if (!isJsonObject(value)) return value;
  const keys = Object.keys(value);
  // Spreading is the fastest way to copy a small object, and the slowest for a large one.
  const isLarge = keys.length > MAX_SPREAD_KEYS;
  const copy: JsonObject = isLarge ? {} : { ...value };
  for (const key of keys) setOwn(copy, key, copyJson(value[key]));
  if (isLarge) keysOfLargeCopies.set(copy, keys);
  return copy;
}

/**
 * The keys that an object had when `copyJson` made it, or else those that it has. V8 sorts the keys
 * of a large object each time that they are listed, which takes 40 ms for 100,000.
 */
export function keysAsCopied(value: object): readonly string[] {
  return keysOfLargeCopies.get(value) ?? Object.keys(value);
}

/** `Array.isArray`, narrowing to unknown items. */
export function isList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value);
}

/** The value if it is an array, or else an empty one. */
export function listOf(value: unknown): readonly unknown[] {
  return isList(value) ? value : [];
}

/** The value if it is an object, or else an empty one. */
export function recordOf(value: unknown): Readonly<Record<string, unknown>> {
  return isJsonObject(value) ? value : {};
}

/** Reads a property or an item, so that `constructor` and its like are never inherited. */
export function getOwn(holder: unknown, key: string | number): unknown {
  return typeof holder === 'object' && holder !== null && Object.hasOwn(holder, key)
    ? (holder as Record<string | number, unknown>)[key]
    : undefined;
}

/** Writes a property, where plain assignment to `__proto__` would change the prototype. */
export function setOwn(holder: Record<string, unknown>, key: string, value: unknown): void {
  if (key === '__proto__') {
    Object.defineProperty(holder, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  } else {
    holder[key] = value;
  }
}

/** A copy without the given keys. */
export function omit(
  holder: Readonly<Record<string, unknown>>,
  keys: readonly string[],
): Record<string, unknown> {
  const kept: Record<string, unknown> = {};
  for (const key of Object.keys(holder)) if (!keys.includes(key)) setOwn(kept, key, holder[key]);
  return kept;
}

/** A deep copy that, unlike `structuredClone`, keeps the class of an instance. */
export function copyOf(value: unknown): unknown {
  if (isList(value)) return value.map(copyOf);
  if (!isJsonObject(value)) return value;
  if (types.isDate(value)) return new Date(value.getTime());
  if (types.isMap(value) || types.isSet(value)) return structuredClone(value);
  const copy = Object.create(Object.getPrototypeOf(value) as object | null) as Record<
    string,
    unknown
  >;
  for (const [key, child] of Object.entries(value)) setOwn(copy, key, copyOf(child));
  return copy;
}

/** A text that two JSON values share exactly when they are equal, in any order of keys. */
export function canonicalText(value: unknown): string {
  if (typeof value === 'string' || types.isDate(value)) return JSON.stringify(value);
  if (isList(value)) return `[${value.map(canonicalText).join()}]`;
  if (!isJsonObject(value)) return String(value);
  const entries = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalText(value[key])}`);
  return `{${entries.join()}}`;
}
