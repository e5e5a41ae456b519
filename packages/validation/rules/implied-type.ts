import { isList, isPrimitive, isRecord, type Primitive } from '../values.js';
import type { Rule } from './rules.js';

const NOT_ON_STRINGS: readonly (readonly [unknown, string])[] = [
  [Number, 'isNumber isInt min max isPositive isNegative isDivisibleBy'],
  [Boolean, 'isBoolean'],
  [Date, 'isDate minDate maxDate'],
  [Array, 'isArray arrayContains arrayNotContains arrayNotEmpty arrayMinSize arrayMaxSize'],
  [Array, 'arrayUnique'],
  [Object, 'isObject isNotEmptyObject'],
  [undefined, 'isDefined equals notEquals isEmpty isNotEmpty isIn isNotIn isEnum isInstance'],
  [undefined, 'isLatitude isLongitude'],
];

const TYPES = new Map(
  NOT_ON_STRINGS.flatMap(([type, names]) => names.split(' ').map((name) => [name, type] as const)),
);

/** The only type that the rules let through, as its constructor. */
export function impliedType(rules: readonly Rule[]): unknown {
  return rules
    .map(({ name }) => (name === undefined || TYPES.has(name) ? TYPES.get(name ?? '') : String))
    .find((type) => type !== undefined);
}

/** The only values that a rule lets through, apart from null, if JSON can spell them all. */
export function impliedValues({ name, constraints = [] }: Rule): Primitive[] | undefined {
  const [first] = constraints;
  if (name === 'equals') return valuesOf([first]);
  return name === 'isIn' || name === 'isEnum' ? valuesOf(first) : undefined;
}

/** The members of a list or of a TypeScript enum. */
export function valuesOf(source: unknown): Primitive[] | undefined {
  let members: readonly unknown[] = [];
  if (isList(source)) members = source;
  else if (isRecord(source)) {
    // TypeScript adds `0: 'Low'` for each numeric member `Low = 0`.
    members = Object.entries(source)
      .filter(([key, value]) => source[String(value)] !== Number(key))
      .map(([, value]) => value);
  }
  const values = [...new Set(members)].filter((value) => value !== null && value !== undefined);
  return values.length > 0 && values.every(isPrimitive) ? values : undefined;
}
