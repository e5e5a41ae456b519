import type { McpViolation } from '../types.js';
import { keysAsCopied } from '../values/json.js';

/** A key that was sent, and the declared name that it nearly is. */
export interface Misspelling extends McpViolation {
  readonly meant: string;
}

/** Finds keys that differ from a declared name only by case, `_` or `-`. */
export class Spelling {
  private readonly declared: ReadonlySet<string>;
  private readonly byFolded: ReadonlyMap<string, string>;

  constructor(declared: readonly string[]) {
    this.declared = new Set(declared);
    this.byFolded = new Map(declared.map((name) => [fold(name), name]));
  }

  check(value: object, maxCount: number = Infinity): Misspelling[] {
    const found: Misspelling[] = [];
    for (const key of keysAsCopied(value)) {
      const meant = this.declared.has(key) ? undefined : this.byFolded.get(fold(key));
      if (meant === undefined || !Object.hasOwn(value, key)) continue;
      found.push({ path: [key], message: `is not a known name; use "${meant}"`, meant });
      if (found.length >= maxCount) break;
    }
    return found;
  }
}

/** A violation, naming the right one, for each key that differs from a declared name only by case, `_` or `-`. */
export function misspelledNames(value: object, declared: readonly string[]): McpViolation[] {
  return new Spelling(declared).check(value).map(({ path, message }) => ({ path, message }));
}

function fold(name: string): string {
  return name.replaceAll(/[_-]/g, '').toLowerCase();
}
