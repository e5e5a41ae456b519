import { isDeepStrictEqual } from 'node:util';
import {
  copyJson,
  getOwn,
  lazy,
  propertiesOf,
  toJsonValue,
  undeclaredKeyFilter,
  type JsonObject,
  type McpSchema,
} from '../../json-schema/index.js';
import {
  firstDenial,
  McpValidationError,
  type Call,
  type CallContext,
  type Denied,
  type McpGuard,
} from '../../protocol/index.js';
import type { ArgumentDeclaration } from '../decorators/parameters.js';
import {
  addFallbacks,
  asOnRoute,
  valueAt,
  type ArgumentLayout,
  type PlacedArgument,
} from './argument-layout.js';
import {
  endpointInputOf,
  expose,
  PARTS,
  storedInputOf,
  storeInput,
  type ArgumentExposure,
  type Part,
  type RouteInput,
} from './route-input.js';
import { addMissing, applyChanges, shallowCopy, snapshot } from './value-changes.js';

/** All arguments of a method together, and the share of each parameter in them. */
export interface MethodArguments {
  readonly schema: McpSchema;
  sentOf(declared: ArgumentDeclaration, sent: Readonly<JsonObject>): unknown;
  parsedOf(declared: ArgumentDeclaration, parsed: unknown): unknown;
}

/** One argument, as the method is about to be called. */
export interface ArgumentState {
  /** What is on the request now. */
  readonly value: unknown;
  /** What was put there, before any enhancer ran. */
  readonly original: unknown;
  /** What the schema made of `original`. */
  readonly parsed: unknown;
  /** What the caller sent for it, undeclared keys too. */
  readonly sent?: unknown;
  /** Gives `value` with the undeclared keys that the caller sent, if there were any. */
  readonly withUndeclared?: () => unknown;
}

/** One run of the method. */
interface Run {
  /** Coerced, and nothing more. */
  readonly sent: JsonObject;
  readonly declared: JsonObject;
  /** What interceptors and pipes will find on the request. */
  input: RouteInput;
}

/**
 * The input of a method that is also a route. Call guards see the parsed arguments in the route's
 * layout. Interceptors and pipes see them as the route gets them, with what the guards wrote.
 */
export class SharedMethod implements ArgumentExposure {
  /** Whether `callGuards` names one of its guards. Set as the handler is finished. */
  hasCallGuards = false;
  private readonly runs = new WeakMap<CallContext, Run>();
  private readonly withoutUndeclared: ReturnType<typeof undeclaredKeyFilter>;
  private readonly names: () => readonly string[];

  constructor(
    readonly layout: ArgumentLayout,
    private readonly args: MethodArguments,
    private readonly coerce: (sent: unknown) => unknown,
  ) {
    const { jsonSchema } = args.schema;
    this.withoutUndeclared = undeclaredKeyFilter(jsonSchema);
    this.names = lazy(() => propertiesOf(jsonSchema).map(([name]) => name));
  }

  namesIn(part: Part): readonly string[] {
    const { layout } = this;
    // There the endpoint's value takes the argument's place, for the method too.
    if (part === 'params') return this.names().filter((name) => !layout.fills(part, name));
    return [...this.names(), ...layout.placed.flatMap(({ key }) => key ?? [])];
  }

  /** Arguments whose name means another argument in some part, where it has no fallback. */
  hiddenNames(): string[] {
    return this.layout.placed.flatMap(({ declared, key }) =>
      declared.role === 'argument' &&
      key !== undefined &&
      key !== declared.name &&
      this.names().includes(key)
        ? [key]
        : [],
    );
  }

  sent(context: CallContext): RouteInput {
    const sent = this.coerce(context.sent) as JsonObject;
    return this.withFallbacks(context, this.asOnRoute(context, sent), sent);
  }

  async checkCall(call: Call, guards: readonly McpGuard[]): Promise<Denied | undefined> {
    const { context, arguments: parsed } = call;
    const run = this.runOf(call);
    let written: RouteInput | undefined;
    if (guards.length > 0) {
      const shown = this.layout.build(
        ({ declared }) => this.args.parsedOf(declared, parsed),
        parsed,
        endpointInputOf(context).params,
      );
      // A DTO may have renamed a field, which the route's guards know by the name that was sent.
      for (const part of PARTS) addMissing(shown[part], snapshot(run.input[part]));
      const before = snapshot(shown);
      expose(context.request, this.withFallbacks(context, shown, parsed));
      const denied = await firstDenial(guards, context);
      if (denied) return denied;
      const { body, params, query } = context.request;
      const after = {
        body: shallowCopy(body),
        params: shallowCopy(params),
        query: shallowCopy(query),
      };
      if (!isDeepStrictEqual(before, after)) {
        written = run.input = applyChanges(before, after, run.input) as RouteInput;
      }
    }
    storeInput(context, written);
    return undefined;
  }

  /** Puts the input on the request, for interceptors, pipes and the method. */
  expose(call: Call): void {
    const { context } = call;
    const { input } = this.runOf(call);
    const stored = storedInputOf(context);
    if (stored?.hosts) context.request.hosts = stored.hosts;
    expose(context.request, this.withFallbacks(context, stored?.written ?? input, call.arguments));
  }

  stateOf(call: Call, argument: PlacedArgument): ArgumentState {
    const { sent, declared } = this.runOf(call);
    const original = this.routeValueOf(argument, declared);
    const parsed = this.args.parsedOf(argument.declared, call.arguments);
    const found = valueAt(call.context.request as Partial<RouteInput>, argument);
    // A part is never missing from the request, but an optional argument that fills it may be.
    const absent = original === undefined && argument.key === undefined;
    const value = absent && isDeepStrictEqual(found, {}) ? undefined : found;
    const withUndeclared = (): unknown => {
      const whole = sent === declared ? original : this.routeValueOf(argument, sent);
      if (isDeepStrictEqual(whole, original)) return undefined;
      return applyChanges(original, snapshot(value), whole);
    };
    return {
      value,
      original,
      parsed,
      sent: this.args.sentOf(argument.declared, sent),
      withUndeclared,
    };
  }

  private runOf({ context, rawArguments, arguments: parsed }: Call): Run {
    let run = this.runs.get(context);
    if (!run) {
      const sent = this.coerce(rawArguments) as JsonObject;
      const declared = this.withoutUndeclared(sent, parsed);
      run = { sent, declared, input: this.asOnRoute(context, declared) };
      this.checkPath(run.input);
      this.runs.set(context, run);
    }
    return run;
  }

  private asOnRoute(context: CallContext, sent: JsonObject): RouteInput {
    const valueOf = (argument: PlacedArgument): unknown => this.routeValueOf(argument, sent);
    const input = this.layout.build(valueOf, sent, endpointInputOf(context).params);
    return { ...input, params: asOnRoute('params', input.params) };
  }

  /**
   * Behind call guards, a name that a part lacks reads the argument of that name. With none, the
   * endpoint's own query stays readable. Never both, or a URL could bring what no guard has seen.
   */
  private withFallbacks(context: CallContext, input: RouteInput, values: unknown): RouteInput {
    // Copies, so that `input` stays as the guards left it.
    const shown = {
      body: shallowCopy(input.body),
      params: shallowCopy(input.params),
      query: shallowCopy(input.query),
    };
    if (!this.hasCallGuards) {
      addFallbacks(shown.query, endpointInputOf(context).query, this.namesIn('query'));
      return shown;
    }
    const all: JsonObject = { ...(values as object) };
    for (const part of PARTS) {
      // One that belongs here and is missing was not sent, or a guard has removed it.
      const own = this.layout.placed.flatMap(({ declared, key, ...place }) => {
        if (place.part !== part) return [];
        if (declared.role === 'argument' || key !== undefined) return key ?? [];
        return Object.keys(this.args.sentOf(declared, all) as object);
      });
      addFallbacks(shown[part], all, own);
    }
    return shown;
  }

  /** A fresh copy each time. */
  private routeValueOf({ declared, part }: PlacedArgument, sent: JsonObject): unknown {
    const value = this.args.sentOf(declared, sent);
    const fallback = declared.role === 'argument' ? declared.options.default : undefined;
    const defaulted = value === undefined && fallback !== undefined;
    return asOnRoute(part, defaulted ? toJsonValue(fallback) : copyJson(value));
  }

  /** No URL has an empty path value, and a guard may take one for a route that has none. */
  private checkPath({ params }: RouteInput): void {
    const empty = Object.keys(params as object).filter((key) => getOwn(params, key) === '');
    if (empty.length === 0) return;
    const nameOf = (key: string): string => {
      const found = this.layout.placed.find((each) => each.part === 'params' && each.key === key);
      return found?.declared.role === 'argument' ? found.declared.name : key;
    };
    throw new McpValidationError(
      empty.map((key) => ({ path: [nameOf(key)], message: 'must not be empty' })),
    );
  }
}
