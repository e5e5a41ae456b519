import { LONG_URIS, prefixOf } from './templates.js';

/** A request that can be made in any size. */
export interface Case {
  readonly name: string;
  /** The usual size, in items or bytes. */
  readonly size: number;
  readonly method: string;
  params(size: number): Record<string, unknown>;
  /** Text that only the right reply holds. */
  expected(size: number): string;
}

const VALIDATORS = { json_schema: 'JSON Schema', zod: 'Zod', dto: 'DTO' };

function listCase(name: string, tool: string, item: object, expected: Case['expected']): Case {
  return {
    name,
    size: 2000,
    method: 'tools/call',
    params: (length) => ({ name: tool, arguments: { lines: Array.from({ length }, () => item) } }),
    expected,
  };
}

const counted = (size: number): string => `"counted ${size}"`;

const LIST_CASES = Object.entries(VALIDATORS).flatMap(([tool, label]) => [
  listCase(`Long array, ${label}`, tool, { sku: 'ab', quantity: 1 }, counted),
  listCase(`Long array to mend, ${label}`, tool, { sku: 'ab', quantity: '1' }, counted),
  listCase(`Many violations, ${label}`, tool, { sku: '', quantity: 0 }, () => 'limits.violations'),
]);

const URI_CASES = LONG_URIS.map(({ template, start, piece }, index): Case => ({
  name: `URI that fits \`${template}\``,
  size: 8000,
  method: 'resources/read',
  params: (size) => ({ uri: `${prefixOf(index)}${start}${piece.repeat(size / piece.length)}x` }),
  expected: () => '"text":"found"',
}));

/** A matcher that backtracks does worst where only the end is wrong. */
const NEAR_MISS: Case = {
  name: 'URI that almost fits `{a}-{b}-{c}`',
  size: 8000,
  method: 'resources/read',
  params: (size) => ({ uri: `${prefixOf(0)}${'x-'.repeat(size / 2)}/` }),
  expected: () => '"code":-32002',
};

export const HTTP_CASES: readonly Case[] = [...LIST_CASES, ...URI_CASES, NEAR_MISS];

export const STDIO_CASE: Case = {
  name: 'Long stdio line',
  size: 400_000,
  method: 'tools/call',
  params: (size) => ({ name: 'measure', arguments: { text: 'x'.repeat(size) } }),
  expected: counted,
};
