import { buffer } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { Logger, StreamableFile, type Type } from '@nestjs/common';
import {
  buildDescriptor,
  buildHandler,
  checkDeclaration,
  completeFrom,
  deepFreeze,
  enumValuesOf,
  nameOfGuard,
  propertiesOf,
  STRATA,
  toJsonValue,
  TypedBytes,
  type AnyHandlerOptions,
  type Completer,
  type Handler,
  type HandlerKind,
  type McpCallInterceptor,
  type McpDescriptor,
  type McpGuard,
  type McpSchema,
  type Meta,
  type Stratum,
} from '../../protocol/index.js';
import { readMetadata, type MethodFunction } from '../decorators/metadata.js';
import type { McpScoped } from '../discovery/components.js';
import { resolvePlaceholders } from '../discovery/placeholders.js';
import { checkFunction, checkResult } from '../seams/checks.js';
import type { McpCustomizableHandler, McpParameter } from '../seams/customizer.js';
import type { Implementation } from './implementation.js';
import type { Workshop } from './method-implementation.js';
import type { Supplier } from './parameter-suppliers.js';
import { explain } from './schema-errors.js';
import type { McpServedHandler } from './served-handler.js';

export interface BuiltHandler {
  readonly handler: Handler;
  readonly describe: () => McpServedHandler;
}

const DESCRIBABLE = ['title', 'description', '_meta'];

/** A handler between its declaration and the end of start-up. */
export class HandlerDraft implements McpCustomizableHandler {
  /** The customizer at work, under whose name its interceptors are listed. */
  author = '';

  private readonly authors: { stratum: Stratum; author: string }[] = [];
  private described: McpDescriptor;
  private built = false;
  private readonly output: McpSchema | undefined;
  private readonly guards: McpGuard[] = [];
  private readonly resolvers = new Map<number, Supplier>();
  private readonly interceptors: Record<Stratum, McpCallInterceptor[]> = {
    correlation: [],
    observation: [],
    audit: [],
    validation: [],
    invocation: [],
  };

  constructor(
    private readonly declaredKind: HandlerKind,
    private readonly options: AnyHandlerOptions & { name: string },
    private readonly implementation: Implementation,
    private readonly workshop: Workshop,
  ) {
    const { kind } = this;
    const { input } = implementation;
    for (const warning of checkDeclaration(kind, options, input.jsonSchema)) {
      new Logger('McpModule').warn(`${this.source}: ${warning}`);
    }
    const { output: type } = options;
    this.output =
      type && explain('"output"', () => workshop.schemas.resolve({ type, usage: 'output' }));
    const schemas = { input: input.jsonSchema, output: this.output?.jsonSchema };
    this.described = deepFreeze(toJsonValue(buildDescriptor(kind, options, schemas)));
  }

  // Getters, so that a customizer that assigns to one fails.

  get kind(): HandlerKind {
    return this.declaredKind;
  }

  get name(): string {
    return this.options.name;
  }

  get key(): string {
    return this.options.uri ?? this.options.uriTemplate ?? this.name;
  }

  get source(): string {
    return `${this.provider.name}.${this.implementation.methodName ?? this.name}`;
  }

  get provider(): Type {
    return this.implementation.component.type;
  }

  get method(): MethodFunction | undefined {
    const { methodName, method } = this.implementation;
    return methodName === undefined ? undefined : method;
  }

  get parameters(): readonly McpParameter[] {
    return this.implementation.parameters;
  }

  get descriptor(): McpDescriptor {
    return this.described;
  }

  metadata<T>(key: string | symbol): T[] {
    const values = readMetadata<T>(key, this.provider, this.implementation.methodName);
    return resolvePlaceholders(values, this.workshop.settings.placeholders);
  }

  resolvePlaceholders(text: string): string {
    return resolvePlaceholders(text, this.workshop.settings.placeholders);
  }

  inject<T>(type: Type<T>): Promise<McpScoped<T>> {
    return this.workshop.enhancers.inject(type, this.implementation.component.module);
  }

  async isRequestScoped(): Promise<boolean> {
    if (!this.method) return false;
    if (!this.implementation.component.wrapper.isDependencyTreeStatic()) return true;
    const interceptors = await this.workshop.enhancers.global('interceptor');
    return interceptors.some(({ requestScoped }) => requestScoped);
  }

  intercept(stratum: Stratum, interceptor: McpCallInterceptor): void {
    this.checkOpen();
    if (!STRATA.includes(stratum)) {
      throw new Error(`"${stratum}" is not a stratum. They are: ${STRATA.join(', ')}`);
    }
    const subject = `an interceptor of the ${stratum} stratum`;
    checkFunction(subject, interceptor);
    this.authors.push({ stratum, author: this.author });
    this.interceptors[stratum].push((call, next) => checkResult(subject, interceptor(call, next)));
  }

  guard(guard: McpGuard): void {
    this.checkOpen();
    if (typeof (guard as Partial<McpGuard> | undefined)?.check !== 'function') {
      throw new Error('a guard must have a check() method');
    }
    this.guards.push(guard);
  }

  resolveParameter(index: number, resolver: Supplier): void {
    this.checkOpen();
    if (!this.parameters[index]) throw new Error(`the method has no parameter at index ${index}`);
    if (this.resolvers.has(index)) throw new Error(`two things supply parameter ${index + 1}`);
    checkFunction('a parameter resolver', resolver);
    this.resolvers.set(index, resolver);
  }

  describe(changes: { title?: string; description?: string; _meta?: Meta }): void {
    this.checkOpen();
    for (const [field, value] of Object.entries(changes)) {
      if (
        !DESCRIBABLE.includes(field) &&
        !isDeepStrictEqual(value, Reflect.get(this.described, field))
      ) {
        throw new Error(`a customizer cannot change "${field}", only ${DESCRIBABLE.join(', ')}`);
      }
    }
    const { title = this.described.title, description = this.described.description } = changes;
    const _meta = changes._meta
      ? { ...this.described._meta, ...changes._meta }
      : this.described._meta;
    this.described = deepFreeze(toJsonValue({ ...this.described, title, description, _meta }));
  }

  async build(): Promise<BuiltHandler> {
    this.built = true;
    const { kind, key, name, source, descriptor, interceptors, options, implementation } = this;
    const { settings, schemas, nestGuards } = this.workshop;
    const nest = await nestGuards.ofHandler(implementation.component, implementation.method);
    const { invoke, completers, nestInterceptors } = await implementation.bind(this.resolvers);
    if (kind === 'tool' && completers.size > 0) {
      throw new Error(
        '"complete" is for prompts and resource templates. Clients do not complete tools',
      );
    }
    // Even under `strictArguments`, prompts and templates have only strings to send.
    const mending = settings.strictArguments ? kind !== 'tool' && 'strings' : 'full';

    const handler = buildHandler({
      kind,
      key,
      name,
      source,
      descriptor,
      interceptors,
      methodName: implementation.methodName ?? name,
      input: mending ? schemas.mending(implementation.input, mending) : implementation.input,
      checkedOutput: settings.validateOutput ? this.output : undefined,
      guards: [...nest.guards, ...this.guards],
      callGuards: nest.callGuards,
      completers: kind === 'tool' ? undefined : new Map([...this.enumCompleters(), ...completers]),
      content: options.content,
      timeoutMs: options.timeoutMs,
      ttlMs: options.ttlMs,
      cacheScope: options.cacheScope,
      invoke: (call) => invoke(call).then(readFile),
    });
    return { handler, describe: () => this.served(handler, nestInterceptors) };
  }

  private served(handler: Handler, nestInterceptors: readonly string[]): McpServedHandler {
    const { kind, key, name, source, descriptor, provider } = this;
    const authorsOf = (stratum: Stratum): string[] =>
      this.authors.filter((each) => each.stratum === stratum).map(({ author }) => author);
    return {
      ...{ kind, key, name, source, descriptor, provider, nestInterceptors },
      methodName: this.implementation.methodName,
      inputSchema: toJsonValue(handler.input.jsonSchema),
      outputSchema: this.output && toJsonValue(this.output.jsonSchema),
      guards: handler.guards.map(nameOfGuard),
      callGuards: handler.callGuards.map(nameOfGuard),
      interceptors: Object.fromEntries(STRATA.map((each) => [each, authorsOf(each)])) as Record<
        Stratum,
        string[]
      >,
    };
  }

  private enumCompleters(): [string, Completer][] {
    const properties = propertiesOf(this.implementation.input.jsonSchema);
    return properties.map(([name, schema]) => [name, completeFrom(enumValuesOf(schema))]);
  }

  /** A guard added late would be dropped without a word. */
  private checkOpen(): void {
    if (this.built) throw new Error(`${this.source} can be changed only while customize() runs`);
  }
}

function readFile(value: unknown): unknown {
  if (!(value instanceof StreamableFile)) return value;
  return buffer(value.getStream()).then((bytes) => new TypedBytes(bytes, value.getHeaders().type));
}
