import type { McpSchemaTools, McpParseResult } from '../../core/index.js';
import type { Primitive } from '../values.js';
import { mustBeOneOf, type ScalarShape } from './model.js';

export const SCALAR_TYPES: readonly unknown[] = [String, Number, Boolean, Date, BigInt];

const INTEGER = scalar({ type: 'integer' }, Number.isInteger, 'must be an integer');
const DECIMAL = /^[+-]?\d{1,15}(\.\d{1,15})?$/;

/** The built-in scalar types, so that a DTO's property is read as an `@McpArg` is. */
export class Scalars {
  constructor(private readonly schemas: McpSchemaTools) {}

  of(type: unknown, integer: boolean): ScalarShape | undefined {
    if (!SCALAR_TYPES.includes(type)) return undefined;
    if (type === Number && integer) return INTEGER;
    const schema = this.schemas.next({ type: type as StringConstructor, usage: 'input' });
    const parse = (value: unknown): McpParseResult => schema.parse(value) as McpParseResult;
    return { kind: 'scalar', jsonSchema: schema.jsonSchema, parse };
  }
}

/** The type of some values. Unless `enforced`, a rule sees to it that a value is among them. */
export function scalarOfValues(
  values: Primitive[],
  { enforced }: { enforced: boolean },
): ScalarShape {
  const types: string[] = [...new Set(values.map((value) => typeof value))];
  const type = types.length === 1 ? types[0] : types;
  return enforced
    ? scalar(
        { type, enum: values },
        (value) => values.includes(value as Primitive),
        mustBeOneOf(values),
      )
    : scalar({ type }, (value) => types.includes(typeof value), mustBeOneOf(values));
}

/** What `@Type` converts, where the meaning is plain. class-transformer would read "false" as true. */
export function coercionTo(type: unknown): ScalarShape['coerce'] {
  if (type === Number) {
    return (value) => (typeof value === 'string' && DECIMAL.test(value) ? Number(value) : value);
  }
  if (type === String) {
    return (value) =>
      typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
  }
  if (type === Boolean) {
    return (value) => (value === 'true' || value === 'false' ? value === 'true' : value);
  }
  return undefined;
}

function scalar(
  jsonSchema: ScalarShape['jsonSchema'],
  accepts: (value: unknown) => boolean,
  message: string,
): ScalarShape {
  const refusal = { violations: [{ path: [], message }] };
  return { kind: 'scalar', jsonSchema, parse: (value) => (accepts(value) ? { value } : refusal) };
}
