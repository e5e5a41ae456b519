import { Ajv } from 'ajv';
import formats from 'ajv-formats';

/** What a field of a form can hold. */
export type FieldValue = string | number | boolean | string[];

interface Choice {
  readonly const: string;
  readonly title?: string;
}

interface FieldSchema {
  readonly type?: string;
  readonly title?: string;
  readonly description?: string;
  readonly format?: string;
  readonly default?: FieldValue;
  readonly enum?: string[];
  readonly enumNames?: string[];
  readonly oneOf?: Choice[];
  readonly anyOf?: Choice[];
  readonly items?: FieldSchema;
}

/** A value, which is undefined for a field left out, or words that follow "The answer". */
export type Reading = { value: FieldValue | undefined } | { problem: string };

const ajv = formats.default(new Ajv({ strict: false, logger: false }));

/** Reads "y", "yes" or "true" and their opposites, in any case. */
export function parseYesNo(text: string): boolean | undefined {
  if (/^(y|yes|true)$/i.test(text)) return true;
  return /^(n|no|false)$/i.test(text) ? false : undefined;
}

/** One field of a form: how to ask for it, and what a typed line means. */
export class FormField {
  private readonly choices: Choice[];

  constructor(
    private readonly name: string,
    private readonly schema: FieldSchema,
    private readonly isRequired: boolean,
  ) {
    const { enum: values, enumNames, oneOf, anyOf } = schema.items ?? schema;
    const plain = values?.map((value, index) => ({ const: value, title: enumNames?.[index] }));
    this.choices = plain ?? oneOf ?? anyOf ?? [];
  }

  prompt(): string {
    const { title = this.name, description, default: fallback } = this.schema;
    const hints = [this.kind()];
    if (fallback !== undefined) hints.push(`default: ${String(fallback)}`);
    else if (!this.isRequired) hints.push('optional');
    return `${title}${description ? ` - ${description}` : ''} (${hints.join('; ')}):`;
  }

  read(line: string): Reading {
    const text = line.trim();
    if (text === '') {
      const value = this.schema.default;
      return value === undefined && this.isRequired ? { problem: 'is required' } : { value };
    }
    const value = this.convert(text);
    if (value === undefined) return { problem: `must be ${this.kind()}` };
    if (ajv.validate(this.schema, value)) return { value };
    return { problem: ajv.errors?.[0]?.message ?? 'is not valid' };
  }

  private kind(): string {
    const { type, format } = this.schema;
    const choices = this.choices
      .map((each) => (each.title ? `${each.const} = ${each.title}` : each.const))
      .join(', ');
    if (type === 'array') return `any of ${choices}, with commas between`;
    if (choices) return `one of ${choices}`;
    if (type === 'boolean') return 'yes or no';
    if (type === 'integer') return 'a whole number';
    if (type === 'number') return 'a number';
    if (format === 'date') return 'a date, as 2026-03-01';
    return format === 'date-time' ? 'a time, as 2026-03-01T09:30:00Z' : (format ?? 'text');
  }

  private convert(text: string): FieldValue | undefined {
    const { type } = this.schema;
    if (type === 'boolean') return parseYesNo(text);
    if (type === 'number' || type === 'integer') {
      return Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : undefined;
    }
    if (type !== 'array') return this.choices.length > 0 ? this.choose(text) : text;
    const parts = this.choose(text) === undefined ? text.split(',') : [text];
    const chosen = parts.map((part) => this.choose(part.trim()));
    return chosen.every((each) => each !== undefined) ? [...new Set(chosen)] : undefined;
  }

  /** By its value, or else by a value or title in any case that fits only one. */
  private choose(text: string): string | undefined {
    if (this.choices.some((each) => each.const === text)) return text;
    const matches = this.choices.filter((each) =>
      [each.const, each.title].some((word) => word?.toLowerCase() === text.toLowerCase()),
    );
    return matches.length === 1 ? matches[0]!.const : undefined;
  }
}
