import { canonicalJson, McpValidationError } from '../core/index.js';
import { getOwn, isJsonObject, omit, type JsonObject } from '../json-schema/index.js';
import type { Field } from './arguments/fields.js';

/** What the app's own parser makes of a query. */
type Parse = (query: string) => unknown;

/** One way to write a value, and what the parser must then give. */
interface Form {
  readonly pairs: readonly (readonly [name: string, text: string])[];
  readonly read: unknown;
}

/** Writes values in a form that the app's parser reads back to the same. Throws for one that has none. */
export function writeQuery(values: JsonObject, fields: readonly Field[], parse: Parse): string {
  const fieldOf = (key: string): Field | undefined =>
    fields.find((field) => field.source === 'query' && field.key === key);
  const readsBack = (key: string, form: Form, parsed = parse(textOf(form))): boolean => {
    // A declared name such as `page[size]` is meant to be taken apart, if the parser does that.
    const found = getOwn(parsed, key) ?? (fieldOf(key) && partsOf(key).reduce(getOwn, parsed));
    return canonicalJson(asText(found) ?? null) === canonicalJson(form.read);
  };

  const chosen = new Map<string, Form>();
  for (const [key, value] of Object.entries(values)) {
    const read = asText(value);
    if (read === undefined) continue;
    const forms = formsOf(key, value, read, fieldOf(key), parse);
    const form = forms.length === 1 ? forms[0] : forms.find((each) => readsBack(key, each));
    if (!form) throw unwritable(key);
    chosen.set(key, form);
  }
  if (chosen.size === 0) return '';

  // One key can spoil another, as `tenant[]` does `tenant`, and a parser stops after so many.
  const query = [...chosen.values()].map(textOf).join('&');
  const parsed = parse(query);
  // `filter[owner]` lands inside `filter`, and is checked by itself.
  const nested = [...chosen.keys()]
    .filter((key) => fieldOf(key) && getOwn(parsed, key) === undefined)
    .map(partsOf)
    .filter((path) => path.length > 1);
  const outer = nested.reduce(withoutPath, parsed);
  for (const [key, form] of chosen) {
    const holdsNested = nested.some(([first]) => first === key);
    if (!readsBack(key, form, holdsNested ? outer : parsed)) throw unwritable(key);
  }
  return query;
}

/** The keys that a parser may make of a name such as `filter[ids][]` or `page.size`. */
export function partsOf(name: string): string[] {
  return name.split(/[[\].]/).filter(Boolean);
}

/** A query's values, less the one that those keys lead to. */
export function withoutPath(value: unknown, path: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutPath(item, path));
  const [key = '', ...rest] = path;
  if (!isJsonObject(value) || !Object.hasOwn(value, key)) return value;
  if (rest.length === 0) return omit(value, [key]);
  return { ...value, [key]: withoutPath(value[key], rest) };
}

function formsOf(
  key: string,
  value: unknown,
  read: unknown,
  field: Field | undefined,
  parse: Parse,
): Form[] {
  const single = (text: string): Form => ({ pairs: [[key, text]], read: text });
  if (typeof read === 'string') {
    // Under a declared name such as `ids[]`, a parser with brackets makes a list of it.
    const listed = field && key.endsWith('[]') ? [{ ...single(read), read: [read] }] : [];
    return [single(read), ...listed];
  }
  const json = single(JSON.stringify(value));
  const indexed: Form = { pairs: bracketed(key, read), read };
  const items =
    Array.isArray(read) && read.every((item) => typeof item === 'string') ? read : undefined;
  const isJsonText =
    field?.schema.type === 'string' && (!items || 'contentMediaType' in field.schema);
  if (isJsonText) return [json];
  // An app whose parser reads objects expects one, and would be given a string.
  if (!items) return getOwn(parse('a%5Bb%5D=c'), 'a') ? [indexed] : [indexed, json];

  const each = (name: string): Form => ({ pairs: items.map((item) => [name, item]), read });
  const forms = key.endsWith('[]') ? [each(key)] : [each(key), each(`${key}[]`), indexed];
  // A parser with no brackets cannot tell one item from a string. `ParseArrayPipe` would trim and split it.
  const [only = ''] = items;
  const survives =
    field?.separator === undefined || (only === only.trim() && !only.includes(field.separator));
  return items.length === 1 && survives ? [...forms, single(only)] : forms;
}

function bracketed(name: string, value: unknown): [string, string][] {
  if (typeof value === 'string') return [[name, value]];
  return Object.entries(value as object).flatMap(([key, child]) =>
    bracketed(`${name}[${key}]`, child),
  );
}

/** A value as a query holds it: all strings, and nothing for `null` or for what is empty. */
function asText(value: unknown): unknown {
  if (value == null) return undefined;
  if (Array.isArray(value)) {
    const items = value.map(asText).filter((item) => item !== undefined);
    return items.length > 0 ? items : undefined;
  }
  if (!isJsonObject(value)) return (value as string | number | boolean).toString();
  const entries = Object.entries(value)
    .map(([key, child]) => [key, asText(child)])
    .filter(([, child]) => child !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function textOf({ pairs }: Form): string {
  return pairs
    .map((pair) => pair.map((text) => encodeURIComponent(checkEncodable(text, pair[0]))).join('='))
    .join('&');
}

/** Half of a surrogate pair has no UTF-8 form. */
export function checkEncodable(text: string, name: string): string {
  if (!/\p{Surrogate}/u.test(text)) return text;
  throw new McpValidationError([{ path: [name], message: 'is not well-formed text' }]);
}

function unwritable(key: string): Error {
  return new McpValidationError([
    { path: [key], message: 'cannot be written in a query so that the app reads the same value' },
  ]);
}
