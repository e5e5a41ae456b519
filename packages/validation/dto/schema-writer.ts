import type { JsonSchema } from '../../core/index.js';
import { impliedValues } from '../rules/implied-type.js';
import { withKeywords } from '../rules/keywords.js';
import { isList } from '../values.js';
import { modelsBelow, type Field, type Model, type Shape } from './model.js';

/** The JSON Schema of a DTO. Only a recursive class keeps a reference. */
export function jsonSchemaOf(model: Model): JsonSchema {
  const writer = new SchemaWriter();
  const root = writer.object(model, true);
  const $defs = writer.definitions.size > 0 ? Object.fromEntries(writer.definitions) : undefined;
  // Drops the keywords that have no value, and any tie to the app's own objects.
  const text = JSON.stringify({ ...root, $defs }, (_key, value: unknown) =>
    typeof value === 'bigint' ? String(value) : value,
  );
  return JSON.parse(text) as JsonSchema;
}

/** `ruled` is false where rules may not run or may see another value, so that only types are sure. */
class SchemaWriter {
  readonly definitions = new Map<string, JsonSchema>();
  private readonly named: { model: Model; ruled: boolean; name: string }[] = [];

  object({ fields }: Model, ruled: boolean): JsonSchema {
    const listed = fields.filter((field) => field.listed);
    const required = listed.filter((field) => ruled && field.required).map(({ name }) => name);
    return {
      type: 'object',
      properties: Object.fromEntries(listed.map((field) => [field.name, this.field(field, ruled)])),
      required: required.length > 0 ? required : undefined,
    };
  }

  private field(field: Field, outerRuled: boolean): JsonSchema {
    const { shape = { kind: 'any' }, rules, conditions, transforms } = field;
    const ruled = outerRuled && conditions.length === 0 && transforms.length === 0;
    let schema = this.shape(field.sentAs ?? shape, ruled);
    if (ruled) schema = withKeywords(schema, rules);
    else {
      const { enum: values, ...rest } = schema;
      const hinted =
        values ??
        rules
          .filter(({ each }) => !each)
          .map(impliedValues)
          .find(Boolean);
      schema = { ...rest, examples: hinted };
    }
    const annotations = Object.entries(field.annotations).filter(
      ([, value]) => value !== undefined,
    );
    const nullable = field.nullable || field.optional || conditions.length > 0 || !outerRuled;
    return { ...(nullable ? orNull(schema) : schema), ...Object.fromEntries(annotations) };
  }

  private shape(shape: Shape, ruled: boolean): JsonSchema {
    switch (shape.kind) {
      case 'any':
        return {};
      case 'scalar':
        return shape.jsonSchema;
      case 'array':
        return { type: 'array', items: this.shape(shape.members, ruled) };
      case 'map': {
        const values = shape.members.kind === 'any' ? true : this.shape(shape.members, ruled);
        return { type: 'object', additionalProperties: values };
      }
      case 'object':
        return this.nested(shape.model, ruled);
      case 'union':
        return {
          type: 'object',
          anyOf: [...shape.variants].map(([value, model]) =>
            tagged(this.nested(model, ruled), shape.tag, value),
          ),
        };
    }
  }

  private nested(model: Model, ruled: boolean): JsonSchema {
    if (!modelsBelow(model).has(model)) return this.object(model, ruled);
    let name = this.named.find((each) => each.model === model && each.ruled === ruled)?.name;
    if (name === undefined) {
      const stem = model.name.replaceAll(/\W/g, '_') || 'Dto';
      name = stem;
      for (let suffix = 2; this.definitions.has(name); suffix++) name = `${stem}${suffix}`;
      this.named.push({ model, ruled, name });
      this.definitions.set(name, {});
      this.definitions.set(name, this.object(model, ruled));
    }
    return { $ref: `#/$defs/${name}` };
  }
}

function tagged(variant: JsonSchema, tag: string, value: unknown): JsonSchema {
  const required = isList(variant.required) ? variant.required : [];
  return {
    ...variant,
    type: 'object',
    properties: { ...(variant.properties as object), [tag]: { type: typeof value, enum: [value] } },
    required: [...new Set([tag, ...required])],
  };
}

function orNull(schema: JsonSchema): JsonSchema {
  if (schema.$ref ?? schema.anyOf) return { anyOf: [schema, { type: 'null' }] };
  if (schema.type === undefined) return schema;
  return {
    ...schema,
    type: [schema.type, 'null'].flat(),
    enum: isList(schema.enum) ? [...schema.enum, null] : undefined,
  };
}
