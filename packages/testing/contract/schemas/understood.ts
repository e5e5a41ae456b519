import { isObject, listOf } from '../json.js';
import { isSchema, JSON_TYPES } from './keywords.js';

type Check = (value: unknown) => boolean;

const DIALECT = /^https?:\/\/json-schema\.org\/(draft\/2020-12|draft-07)\/schema#?$/;
const TYPE_NAMES: readonly unknown[] = [...JSON_TYPES, 'integer'];

const isString: Check = (value) => typeof value === 'string';
const isNumber: Check = (value) => typeof value === 'number';
const isTypeName: Check = (value) => TYPE_NAMES.includes(value);
const each = (check: Check) => (value: unknown) =>
  Array.isArray(value) && listOf(value).every(check);
const all = (keywords: string[], check: Check): [string, Check][] =>
  keywords.map((keyword) => [keyword, check]);

/** The keywords that are read for their meaning, each with the form that it must have for that. */
export const UNDERSTOOD: ReadonlyMap<string, Check> = new Map([
  ['$schema', (value) => DIALECT.test(String(value))],
  ['type', (value) => isTypeName(value) || each(isTypeName)(value)],
  ['enum', Array.isArray],
  ['required', each(isString)],
  ['uniqueItems', (value) => typeof value === 'boolean'],
  ['items', (value) => isSchema(value) || each(isSchema)(value)],
  ['properties', (value) => isObject(value) && Object.values(value).every(isSchema)],
  ...all(['const', 'default'], () => true),
  ...all(['$id', '$ref', '$anchor'], isString),
  ...all(['$defs', 'definitions'], isObject),
  ...all(['allOf', 'anyOf', 'oneOf', 'prefixItems'], each(isSchema)),
  ...all(['additionalItems', 'additionalProperties', 'propertyNames'], isSchema),
  ...all(['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'], isNumber),
  ...all(['minLength', 'maxLength', 'minItems', 'maxItems'], isNumber),
  ...all(['minProperties', 'maxProperties'], isNumber),
]);

/** Keywords whose meaning depends on the rest of the document, so that no part can be judged alone. */
export const ENTANGLING: ReadonlySet<string> = new Set([
  ...['unevaluatedItems', 'unevaluatedProperties'],
  ...['$dynamicRef', '$recursiveRef'],
]);
