import {
  McpSchemaSource,
  McpValidationError,
  misspelledNames,
  type McpContext,
  type McpSchema,
  type McpSchemaDeclaration,
  type McpSchemaTools,
  type McpViolation,
} from '../../core/index.js';
import type { McpAppRoute, McpRouteParameter } from '../../extend/index.js';
import {
  declaredPart,
  getOwn,
  isJsonObject,
  omit,
  setOwn,
  toJsonValue,
  type JsonObject,
} from '../../json-schema/index.js';
import type { McpRouteOptions } from '../options.js';
import { partsOf, withoutPath } from '../query.js';
import { apiParametersOf } from '../swagger.js';
import { fieldsOf, isOpen, type Field, type Source } from './fields.js';
import { ValueSchemas } from './value-schemas.js';

/** A call's values where the route looks for them. */
export interface RouteValues {
  readonly params: JsonObject;
  readonly query: JsonObject;
  readonly body: unknown;
}

/** The arguments of one route's tool. Given as the tool's `input`, it becomes a schema when core resolves it. */
export class RouteArguments {
  readonly warnings: string[] = [];
  fields: readonly Field[] = [];
  private shown: readonly Field[] = [];
  private hiddenKeys: readonly string[] = [];

  constructor(
    private readonly route: McpAppRoute,
    private readonly parameters: readonly McpRouteParameter[],
    private readonly options: McpRouteOptions,
  ) {}

  /** It describes, and the route decides. So it refuses only what would leave no request to send. */
  resolve(tools: McpSchemaTools, { style }: McpSchemaDeclaration): McpSchema {
    const { route, parameters, options } = this;
    const values = new ValueSchemas(route, parameters, tools, style);
    const declared = {
      parameters,
      path: route.pathParameters(options.servers),
      api: apiParametersOf(route),
    };
    this.fields = fieldsOf(declared, values, (warning) => this.warnings.push(warning));
    this.hide();

    const names = this.shown.map(({ name }) => name);
    const required = this.shown.filter((field) => field.required).map(({ name }) => name);
    const jsonSchema = toJsonValue(
      values.definitions.attachTo({
        type: 'object',
        properties: Object.fromEntries(this.shown.map(({ name, schema }) => [name, schema])),
        ...(required.length > 0 && { required }),
      }),
    );
    const known = declaredPart(jsonSchema);
    return {
      jsonSchema,
      parse: (sent) => {
        const { value, undeclared } = known(sent);
        const misspelt = undeclared.length > 0 ? misspelledNames(sent as object, names) : [];
        const violations =
          misspelt.length > 0
            ? misspelt
            : this.shown.flatMap((field) => violationOf(field, getOwn(value, field.name)));
        return violations.length > 0 ? { violations } : { value };
      },
    };
  }

  /** The fixed values of one call. */
  async fixedFor(ctx: McpContext): Promise<JsonObject> {
    const { fixed = {} } = this.options;
    const values: JsonObject = {};
    for (const [name, given] of Object.entries(
      typeof fixed === 'function' ? await fixed(ctx) : fixed,
    )) {
      const isFunction = typeof given === 'function';
      const value: unknown = isFunction
        ? await (given as (ctx: McpContext) => unknown)(ctx)
        : given;
      // As JSON, `NaN` and an invalid date are `null` too.
      values[name] = value === undefined ? null : toJsonValue(value);
      // Sent without its tenant, a request could be answered for all tenants.
      const isWrittenAsNull = given === null && typeof fixed !== 'function';
      if (values[name] === null && !isWrittenAsNull) {
        throw new Error(`"fixed" gave no value for "${name}", so nothing was sent`);
      }
      // JSON drops a key with no value, so that `place` would not miss it.
      if (
        holdsUndefined(value) &&
        this.placesOf('fixed', name).some(({ source }) => source !== 'body')
      )
        throw notInUrl(name);
    }
    return values;
  }

  /** Puts the arguments in their places, and then the fixed values. */
  place(args: JsonObject, fixed: JsonObject = {}): RouteValues {
    const hasBody = this.fields.some(({ source, key }) => source === 'body' && key !== undefined);
    const parts: Record<Source, unknown> = {
      params: {},
      query: {},
      body: hasBody ? {} : undefined,
    };
    const put = ({ source, key }: Field, value: unknown): void => {
      if (key === undefined) parts[source] = value;
      else if (isJsonObject((parts[source] ??= {}))) setOwn(parts[source], key, value);
      else throw new McpValidationError([{ path: [source], message: 'must be an object' }]);
    };
    const fixedPlaces = Object.keys(fixed).flatMap((name) =>
      this.placesOf('fixed', name).map((place) => ({ ...place, value: fixed[name] })),
    );
    const barred = [
      '__proto__',
      ...this.hiddenKeys,
      ...fixedPlaces.flatMap(({ key }) => key ?? []),
    ];

    for (const field of this.shown) {
      const value = getOwn(args, field.name);
      if (field.key !== undefined || value == null) continue;
      put(field, without(value, barred));
    }
    for (const field of this.shown) {
      const value = getOwn(args, field.name);
      if (field.key !== undefined && value !== undefined) put(field, value);
    }
    // A parser with brackets reads `{ filter: { role } }` and `filter[role]` alike.
    for (const path of barred.map(partsOf)) {
      if (path.length > 1) parts.query = withoutPath(parts.query, path);
    }
    for (const place of fixedPlaces) {
      if (!fits(place.source, place.value)) throw notInUrl(place.key ?? place.source);
      put(place, place.value);
    }
    return parts as RouteValues;
  }

  /** Its fields, and the keys of open ones that a call's fixed values name. */
  fieldsWith(fixed: JsonObject = {}): Field[] {
    return [...this.fields, ...Object.keys(fixed).flatMap((name) => this.placesOf('fixed', name))];
  }

  private hide(): void {
    const { omit: omitted = [], fixed = {} } = this.options;
    const isComputed = typeof fixed === 'function';
    const ofFixed = isComputed
      ? []
      : Object.keys(fixed).flatMap((name) => this.placesOf('fixed', name));
    const ofOmit = omitted.flatMap((name) => this.placesOf('omit', name));
    const among = (places: readonly Field[], { source, key }: Field): boolean =>
      places.some((place) => place.source === source && place.key === key);

    const needed = this.fields.find(
      (field) => field.required && among(ofOmit, field) && !among(ofFixed, field),
    );
    if (needed && !isComputed) {
      throw new Error(
        `the route requires "${needed.name}", which is in "omit". Give it a value in "fixed" instead`,
      );
    }
    if (isComputed && omitted.length === 0) {
      this.warnings.push(
        'the keys that its "fixed" function gives are not known at start-up, so the model sees them, though it cannot set them. Name them in "omit"',
      );
    }
    const hidden = [...ofFixed, ...ofOmit];
    this.shown = this.fields.filter((field) => !among(hidden, field));
    this.hiddenKeys = hidden.flatMap(({ key }) => key ?? []);
  }

  /** A name means each field that has it, before or after a clash. Failing that, it is a key of the open ones. */
  private placesOf(option: string, name: string): Field[] {
    const named = this.fields.filter((field) => field.name === name || field.key === name);
    if (named.length > 0) return named;
    // Only a query's parser takes a name apart. In a body, the nested key would stay the model's.
    const open = this.fields.filter(
      (field) => isOpen(field) && (field.source === 'query' || !name.includes('[')),
    );
    if (open.length > 0 && !name.includes('.'))
      return open.map(({ source }) => ({ name, source, key: name, schema: {}, required: false }));
    const known = this.fields.map((field) => field.name).join(', ') || 'none';
    const hint =
      partsOf(name).length > 1
        ? '. A nested key can be named only in an open query, as in "filter[owner]"'
        : '';
    throw new Error(
      `"${option}" names "${name}", which the route lacks. Its arguments are: ${known}${hint}`,
    );
  }
}

/** A body that is one object or many has the same keys in each. */
function without(value: unknown, keys: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => without(item, keys));
  return isJsonObject(value) ? omit(value, keys) : value;
}

/** A URL has no form for `null` or for what is empty, and a filter that is left out lets more through. */
function fits(source: Source, value: unknown): boolean {
  if (source === 'body' || typeof value !== 'object') return true;
  const children = Object.values(value ?? {});
  return source === 'query' && children.length > 0 && children.every((each) => fits(source, each));
}

function holdsUndefined(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return value === undefined;
  return !('toJSON' in value) && Object.values(value).some(holdsUndefined);
}

function notInUrl(name: string): Error {
  return new Error(`the fixed value of "${name}" cannot be written in a URL, so nothing was sent`);
}

function violationOf(field: Field, value: unknown): McpViolation[] {
  const { name, source, required, schema } = field;
  const refuse = (message: string): McpViolation[] => [{ path: [name], message }];
  if (value == null) return source === 'params' && required ? refuse('is required') : [];
  if (source === 'params' && typeof value === 'object')
    return refuse('must be a string or a number');
  // `omit` and `fixed` could not reach into anything else.
  if (isOpen(field) && !isJsonObject(value) && (schema.type === 'object' || source === 'query'))
    return refuse('must be an object');
  // The app's `JSON.parse` would throw, and a masked error tells the model nothing.
  if (schema.contentMediaType === 'application/json' && typeof value === 'string' && value !== '')
    return isJsonText(value) ? [] : refuse('must be JSON text');
  return [];
}

function isJsonText(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Resolves the `input` of a route's tool, with the app's other schema sources at hand. */
@McpSchemaSource({ order: Number.MIN_SAFE_INTEGER })
export class RouteArgumentsSource implements McpSchemaSource {
  schemaOf(declaration: McpSchemaDeclaration, tools: McpSchemaTools): McpSchema | undefined {
    const { type } = declaration;
    return type instanceof RouteArguments ? type.resolve(tools, declaration) : undefined;
  }
}
