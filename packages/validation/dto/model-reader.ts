import { certain, noRules, refuses, type PropertyRules } from '../rules/rules.js';
import { rulesOf } from '../rules/validator-metadata.js';
import { ownValue, type Class } from '../values.js';
import { modelsIn, type Field, type Model, type Usage } from './model.js';
import { constantOf, inheritedDescriptor, isSettable, type Sample } from './samples.js';
import type { Scalars } from './scalars.js';
import { ShapeReader } from './shape-reader.js';
import {
  annotationsOf,
  apiPropertiesOf,
  InlineObject,
  isHidden,
  isRequired,
  type ApiOptions,
} from './swagger-metadata.js';
import { transformationOf, transformedProperties } from './transformer-metadata.js';

/** Reads a class, and those that it holds, from class-validator, class-transformer and Swagger. */
export class ModelReader {
  private readonly models = new Map<Class, Model>();
  private readonly shapes: ShapeReader;

  constructor(
    scalars: Scalars,
    private readonly usage: Usage,
  ) {
    this.shapes = new ShapeReader(scalars, (type) => this.read(type));
  }

  /** Gives nothing for a class that has no decorated property. */
  read(type: Class): Model | undefined {
    const known = this.models.get(type);
    if (known) return known;
    const rules = rulesOf(type);
    const api = apiPropertiesOf(type);
    const properties = new Set([...rules.keys(), ...api.keys(), ...transformedProperties(type)]);
    if (properties.size === 0) return undefined;

    const inline = type.prototype instanceof InlineObject;
    const create = (): Sample => (inline ? {} : (new type() as Sample));
    const model: Model = { type, name: type.name, fields: [], names: [], create };
    // Known before it is filled, for the sake of a class that holds itself.
    this.models.set(type, model);
    const samples =
      this.usage === 'input' ? about(`new ${type.name}()`, () => [create(), create()]) : [];
    for (const property of properties) {
      const field = about(`${type.name}.${property}`, () =>
        this.field(type, property, rules.get(property) ?? noRules(), api.get(property), samples),
      );
      if (field.shape && model.names.includes(field.name)) {
        throw new Error(`${type.name}: two properties are exposed as "${field.name}". Rename one.`);
      }
      if (field.shape) model.names.push(field.name);
      if (field.shape ?? field.rules.length > 0) model.fields.push(field);
    }
    return model;
  }

  private field(
    type: Class,
    property: string,
    ruled: PropertyRules,
    api: ApiOptions | undefined,
    samples: readonly Sample[],
  ): Field {
    const input = this.usage === 'input';
    const {
      excluded,
      type: typed,
      ...transformation
    } = transformationOf(type, property, this.usage);
    const { exposed, transforms } = transformation;
    const hidden = isHidden(type, property);
    const base = { ...ruled, ...transformation, property, typed: typed !== undefined };
    const absent = {
      shape: undefined,
      required: false,
      nullable: true,
      listed: false,
      annotations: {},
    };

    if (input ? api?.readOnly : (api?.writeOnly ?? hidden))
      return { ...base, ...absent, rules: [] };
    const inherited = inheritedDescriptor(type, property);
    const [initial, again] = inherited ? [] : samples.map((sample) => ownValue(sample, property));
    const reachable = input ? isSettable(property, inherited, initial) : !inherited || exposed;
    if (excluded || !reachable) return { ...base, ...absent };

    const { rules, optional, conditions } = ruled;
    const transformed = transforms.length > 0;
    const reflected: unknown =
      Reflect.getMetadata('design:type', type.prototype as object, property) ??
      typed?.reflectedType;
    const clues = { reflected, api, type: typed, rules, initial, nestedEach: ruled.nested?.each };
    const { shape, sentAs } = transformed
      ? this.shapes.readTransformed(clues, this.usage)
      : { shape: this.shapes.read(clues), sentAs: undefined };
    if (input && ruled.nested && modelsIn(shape).length === 0) {
      throw new Error('@ValidateNested has no class to check. Name it with @Type(() => SomeDto).');
    }

    const waived = optional || conditions.length > 0;
    const computed = transformed && (exposed || !input);
    const badDefault = refuses(rules, initial);
    const required =
      !waived && !computed && (badDefault || (initial === undefined && isRequired(api)));
    const admitsNull =
      api?.nullable === true ||
      initial === null ||
      certain(rules).some(({ name }) => name === 'isIn' || name === 'isEmpty');
    const fallback = initial === undefined ? api?.default : constantOf(initial, again);
    return {
      ...base,
      shape,
      sentAs,
      required,
      nullable: admitsNull && !refuses(rules, null),
      listed: required || !hidden,
      annotations: { ...annotationsOf(api), default: input && !required ? fallback : undefined },
    };
  }
}

function about<T>(subject: string, step: () => T): T {
  try {
    return step();
  } catch (cause) {
    throw new Error(`${subject}: ${(cause as Error).message}`, { cause });
  }
}
