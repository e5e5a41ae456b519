import type { TypeMetadata } from 'class-transformer';
import { impliedType, impliedValues, valuesOf } from '../rules/implied-type.js';
import { certain, type Rule } from '../rules/rules.js';
import { isList, isNothing, isRecord, type Class } from '../values.js';
import type { Model, Shape, Usage } from './model.js';
import { coercionTo, scalarOfValues, type Scalars } from './scalars.js';
import { inlineClass, unwrap, type ApiOptions } from './swagger-metadata.js';
import { namedType } from './transformer-metadata.js';

/** All that tells of a value's type. */
export interface Clues {
  readonly reflected?: unknown;
  readonly api?: ApiOptions | undefined;
  readonly type?: TypeMetadata | undefined;
  readonly rules?: readonly Rule[];
  readonly initial?: unknown;
  readonly nestedEach?: boolean;
}

const ANY: Shape = { kind: 'any' };
const FREE_FORM = Symbol('free-form object');
const NAMED_TYPES = new Map<unknown, unknown>([
  ['string', String],
  ['number', Number],
  ['integer', Number],
  ['boolean', Boolean],
  ['array', Array],
  ['object', FREE_FORM],
]);

/** Works out a property's type from its decorators. */
export class ShapeReader {
  constructor(
    private readonly scalars: Scalars,
    /** Gives nothing for a class that is no DTO. */
    private readonly modelOf: (type: Class) => Model | undefined,
  ) {}

  read(clues: Clues): Shape {
    const { reflected, api = {}, type, rules = [], initial } = clues;
    const documented = documentedType(api);

    const whole = rules.filter(({ each }) => !each);
    // SWC reflects an imported enum as the enum object itself.
    const reflectedClass = typeof reflected === 'function' ? reflected : undefined;
    const declared = [reflectedClass, documented, classOf(initial)].find(known);
    const implied = impliedType(certain(whole));
    const plural =
      (certain(rules).some(({ each }) => each) || clues.nestedEach === true) &&
      declared === undefined;
    const freeForm = declared === FREE_FORM && !type && !isRecord(api.properties);
    if (freeForm || reflected === Map || (plural && implied === Object)) return this.map(clues);
    if (plural || [implied, declared, documented].some((each) => each === Array || each === Set)) {
      const members = this.read({
        api: itemOptions(api),
        type,
        rules: memberRules(rules),
        initial: isList(initial) ? initial[0] : undefined,
      });
      return { kind: 'array', members, native: reflected === Set };
    }
    return this.single({ ...clues, reflected: reflectedClass }, documented);
  }

  /** Only Swagger can tell of a transform that takes or gives another type than the class holds. */
  readTransformed(clues: Clues, usage: Usage): { shape: Shape; sentAs?: Shape } {
    const { api = {}, reflected, type } = clues;
    const documented = documentedType(api);
    if (!known(documented) || documented === reflected) {
      return { shape: usage === 'input' ? this.read(clues) : ANY };
    }
    const sentAs = this.read({ api });
    const held = namedType(type) ?? reflected;
    const isDto = usage === 'input' && typeof held === 'function' && this.modelOf(held as Class);
    return isDto ? { shape: this.read({ ...clues, api: {} }), sentAs } : { shape: sentAs };
  }

  private map({ reflected, api = {}, type, rules = [] }: Clues): Shape {
    const { additionalProperties: values } = api;
    const inner = { api: isRecord(values) ? values : undefined, type, rules: memberRules(rules) };
    const told = type ?? impliedType(inner.rules) ?? documentedType(inner.api ?? {});
    return {
      kind: 'map',
      members: known(told) ? this.read(inner) : ANY,
      native: reflected === Map,
    };
  }

  private single(clues: Clues, documented: unknown): Shape {
    const { reflected, api = {}, type, rules = [], initial } = clues;
    const discriminator = type?.options.discriminator;
    if (discriminator) {
      const variants = new Map(
        discriminator.subTypes.map(({ name, value }) => [name, this.dto(value)]),
      );
      const keepsTag = type.options.keepDiscriminatorProperty === true;
      return { kind: 'union', tag: discriminator.property, keepsTag, variants };
    }
    const named = namedType(type);
    const implied = impliedType(certain(rules));
    const coerce = coercionTo(named);
    if (named !== Date && implied !== Date) {
      const ruled = certain(rules).map(impliedValues).find(Boolean);
      const values = ruled ?? valuesOf(unwrap(api.enum));
      if (values) return { ...scalarOfValues(values, { enforced: !ruled }), coerce };
    }
    // A rule outranks the declared type: `@IsDateString() day: Date` holds a string.
    const candidates = [named, implied, documented, reflected, classOf(initial)].filter(known);
    for (const candidate of candidates) {
      const scalar = this.scalars.of(candidate, api.type === 'integer' && !implied);
      if (scalar) return { ...scalar, coerce };
      const properties = candidate === FREE_FORM ? api.properties : candidate;
      const dto = isRecord(properties) ? inlineClass(properties, api.required) : candidate;
      const model = typeof dto === 'function' ? this.modelOf(dto as Class) : undefined;
      if (model) return { kind: 'object', model };
    }
    if (named === Object || implied === Object || documented === FREE_FORM) {
      return { kind: 'map', members: ANY };
    }
    const [other] = candidates;
    if (typeof other === 'function') return { kind: 'object', model: this.dto(other as Class) };
    throw new Error(
      'its type cannot be known, as reflection cannot express a union, an interface, a class from `import type` or the items of an array. Add a constraint such as @IsString() or @IsString({ each: true }), @Type(() => SomeDto), or @IsObject() for any object.',
    );
  }

  private dto(type: Class): Model {
    const model = this.modelOf(type);
    if (model) return model;
    throw new Error(
      `its type cannot be known, as ${type.name} has no decorated property. Decorate them, or say what clients send with @ApiProperty({ type }).`,
    );
  }
}

function known(type: unknown): boolean {
  return !isNothing(type) && type !== Object;
}

function classOf(value: unknown): unknown {
  if (isNothing(value)) return undefined;
  if (isList(value)) return Array;
  const { constructor } = Object(value) as object;
  return constructor.name === 'Object' ? undefined : constructor;
}

function documentedType(api: ApiOptions): unknown {
  const type = unwrap(api.type);
  if (api.isArray === true || isList(type)) return Array;
  return typeof type === 'string' ? NAMED_TYPES.get(type) : type;
}

function itemOptions(api: ApiOptions): ApiOptions {
  if (isRecord(api.items)) return api.items;
  const type = unwrap(api.type);
  if (isList(type)) return { type: type[0], enum: api.enum };
  return {
    type: type === Array || type === Set || type === 'array' ? undefined : type,
    enum: api.enum,
  };
}

function memberRules(rules: readonly Rule[]): Rule[] {
  return rules.filter(({ each }) => each).map((rule) => ({ ...rule, each: false }));
}
