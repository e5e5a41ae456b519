import { Inject } from '@nestjs/common';
import {
  McpSchemaSource,
  type JsonSchema,
  type McpSchema,
  type McpSchemaDeclaration,
  type McpSchemaTools,
} from '../../core/index.js';
import { Builder } from '../parsing/builder.js';
import { Checker } from '../parsing/checker.js';
import type { Notes } from '../parsing/notes.js';
import { Report } from '../parsing/report.js';
import { RuleRunner } from '../parsing/rule-runner.js';
import { ValidatorInstances } from '../rules/validator-instances.js';
import { isList, isStandardSchema, type Class } from '../values.js';
import { ModelReader } from './model-reader.js';
import { modelsBelow, type Model, type Shape, type Usage } from './model.js';
import { SCALAR_TYPES, Scalars } from './scalars.js';
import { jsonSchemaOf } from './schema-writer.js';

const BUILT_IN: readonly unknown[] = [
  ...SCALAR_TYPES,
  Object,
  Array,
  Function,
  Promise,
  Symbol,
  Map,
  Set,
];

type Entry = { readonly model: Model; readonly schema: McpSchema };

/** Turns DTO classes into schemas. It comes late, so that other sources keep their own classes. */
@McpSchemaSource({ order: 1000 })
export class DtoSource implements McpSchemaSource {
  private readonly cache = {
    input: new WeakMap<Class, Entry>(),
    output: new WeakMap<Class, Entry>(),
  };

  constructor(@Inject(ValidatorInstances) private readonly validators: ValidatorInstances) {}

  schemaOf(
    { type, usage, parameter }: McpSchemaDeclaration,
    schemas: McpSchemaTools,
  ): McpSchema | undefined {
    // Items are asked about without their parameter, so it is noted here for them.
    let item: unknown = type;
    while (isList(item)) item = item[0];
    if (typeof item !== 'function' || BUILT_IN.includes(item) || isStandardSchema(item))
      return undefined;
    const array = item === type ? undefined : schemas.next();
    const entry = array
      ? this.cache[usage].get(item as Class)
      : this.entryOf(item as Class, usage, schemas);
    if (entry && parameter) {
      const fields = [entry.model, ...modelsBelow(entry.model)].flatMap((model) => model.fields);
      this.validators.expect(
        parameter.target,
        fields.flatMap(({ rules }) => rules),
      );
    }
    return array ?? entry?.schema;
  }

  private entryOf(type: Class, usage: Usage, schemas: McpSchemaTools): Entry {
    let entry = this.cache[usage].get(type);
    if (entry) return entry;
    const model = new ModelReader(new Scalars(schemas), usage).read(type);
    if (!model) {
      throw new Error(
        `${type.name} has no decorated property, so nothing is known of it. Add class-validator's decorators or @ApiProperty, or declare a schema instead.`,
      );
    }
    const jsonSchema = jsonSchemaOf(model);
    const parse =
      usage === 'input'
        ? this.inputParser(model, schemas.maxViolations)
        : outputParser(jsonSchema, schemas);
    this.cache[usage].set(type, (entry = { model, schema: { jsonSchema, parse } }));
    return entry;
  }

  private inputParser(model: Model, maxViolations: number): McpSchema['parse'] {
    const shape: Shape = { kind: 'object', model };
    return async (sent) => {
      const report = new Report(maxViolations);
      const notes: Notes = new WeakMap();
      const value = new Builder(report, notes).build(shape, sent === undefined ? {} : sent);
      await new Checker(report, notes, new RuleRunner(this.validators, report)).check(
        shape,
        value,
        true,
      );
      return report.conclude(value);
    };
  }
}

/** A result is already serialised, so it is held to the listed schema, and nothing is transformed. */
function outputParser(jsonSchema: JsonSchema, schemas: McpSchemaTools): McpSchema['parse'] {
  let listed: McpSchema | undefined;
  return (value) => (listed ??= schemas.next({ type: jsonSchema, usage: 'output' })).parse(value);
}
