import { isList, type JsonObject } from './json.js';

/** Whether arrays and objects nest more than `maxDepth` deep. A scalar has depth 0, `[]` has 1. */
export function exceedsDepth(value: unknown, maxDepth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (maxDepth < 1) return true;
  if (isList(value)) return value.some((child) => exceedsDepth(child, maxDepth - 1));
  // Every message is walked, and this makes no array of its values.
  for (const key in value) {
    if (exceedsDepth((value as JsonObject)[key], maxDepth - 1)) return true;
  }
  return false;
}

/** Whether a value holds more than `maxCount` properties and items, at all depths together. */
export function exceedsCount(value: unknown, maxCount: number): boolean {
  const pending: unknown[] = [value];
  let count = 0;
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next !== 'object' || next === null) continue;
    const children = childrenOf(next);
    count += children.length;
    if (count > maxCount) return true;
    for (const child of children) pending.push(child);
  }
  return false;
}

/** An object with no more keys than this costs little for each of them. */
const FEW_KEYS = 100;

/**
 * Whether the objects of a value have more pairs of keys, all together, than one with `maxKeys` has.
 * Pairs are the cost of code that compares each key of an object with the others. Small objects
 * are left out, so that one with `maxKeys` may be inside them, and hold them.
 */
export function exceedsKeyPairs(value: unknown, maxKeys: number): boolean {
  const pending: unknown[] = [value];
  let pairs = 0;
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next !== 'object' || next === null) continue;
    const children = childrenOf(next);
    if (!isList(next) && children.length > FEW_KEYS) pairs += children.length ** 2;
    if (pairs > maxKeys ** 2) return true;
    for (const child of children) pending.push(child);
  }
  return false;
}

function childrenOf(value: object): readonly unknown[] {
  return isList(value) ? value : Object.values(value);
}

/** The nesting of JSON, and its properties and items at all depths together. */
export interface JsonSize {
  readonly depth: number;
  readonly values: number;
}

/**
 * Measures JSON text without building its values, and stops once either maximum is passed. For text
 * that is not JSON, the figures still bound what a parser builds before it fails.
 */
export function measureJson(text: string, maxDepth: number, maxValues: number): JsonSize {
  let level = 0;
  let depth = 0;
  let values = 0;
  let justOpened = false;
  for (let at = 0; at < text.length && depth <= maxDepth && values <= maxValues; at++) {
    const character = text.charAt(at);
    if (character <= ' ') continue;
    const closes = character === ']' || character === '}';
    if (character === ',' || (justOpened && !closes)) values++;
    justOpened = character === '[' || character === '{';
    if (justOpened) depth = Math.max(depth, ++level);
    else if (closes) level--;
    else if (character === '"') at = closingQuote(text, at);
  }
  return { depth, values };
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
