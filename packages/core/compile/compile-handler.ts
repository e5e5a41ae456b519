import { buffer } from 'node:stream/consumers';
import { StreamableFile } from '@nestjs/common';
import { copyJson, enumValuesOf, propertiesOf, type McpSchema } from '../../json-schema/index.js';
import {
  andThen,
  completeFrom,
  paramHeadersOf,
  TypedBytes,
  type Completer,
  type Handler,
  type McpGuard,
} from '../../protocol/index.js';
import { exceptionFiltersOf } from '../nest/exception-filters.js';
import { guardsAheadOfRoute } from '../nest/route-guards.js';
import { flatExposure } from '../nest/route-input.js';
import { hostGuardOf } from '../nest/routes.js';
import { coercionMode, coercionOf, withDefaultsForNull } from './build-context.js';
import type { HandlerDraft, Implementation } from './draft.js';
import { outputOf } from './output.js';
import { describeServed, type McpServedHandler } from './served-handler.js';
import { resultLimitOf, unknownArgumentsOf } from './tool-settings.js';

/** The record that a server serves, and a way to describe it to other modules. */
export interface CompiledHandler extends Handler {
  readonly servers: readonly string[];
  describe(server: string): McpServedHandler;
}

type Guards = Pick<
  Handler,
  'guards' | 'countingGuards' | 'firstRoundGuards' | 'callGuards' | 'checkCall'
>;

/** Shows a draft to the customizers, then joins it, its code and the app's Nest enhancers into one record. */
export async function compileHandler(draft: HandlerDraft): Promise<CompiledHandler> {
  for (const { instance, component } of draft.build.customizers) {
    draft.author = component.type.name;
    await instance.customize(draft);
  }
  const added = draft.close();
  const { kind, key, name, source, descriptor, options, implementation } = draft;
  const { settings, schemas, enhancers } = draft.build;
  const { component, method, route } = implementation;
  const isPortable = draft.toolSettings.schemaStyle === 'portable';
  const input = isPortable
    ? withDefaultsForNull(implementation.input, draft.build)
    : implementation.input;
  const guards = await (route
    ? routeGuardsOf(draft, route, added.guards)
    : guardsOf(draft, added.guards));
  const { invoke, completers, nestInterceptors } = await implementation.bind(added.resolvers);
  if (kind === 'tool' && completers.size > 0) {
    throw new Error(
      '"complete" is for prompts and resource templates. Clients do not complete tools',
    );
  }

  const handler: CompiledHandler = {
    kind,
    key,
    name,
    source,
    descriptor,
    servers: draft.servers,
    toolset: draft.toolset,
    aliases: draft.aliases,
    fromToolSource: draft.fromToolSource,
    interceptors: added.interceptors,
    methodName: route ? name : (implementation.methodName ?? name),
    input: schemas.coercing(input, coercionMode(kind, settings)),
    coerce: (sent) => coercionOf(kind, input, draft.toolSettings.schemaStyle, draft.build)(sent),
    paramHeaders: paramHeadersOf(kind, input.jsonSchema),
    output: outputOf(draft),
    unknownArguments: unknownArgumentsOf(draft),
    resultLimit: resultLimitOf(draft),
    ...withCounting(guards, added.countingGuards),
    // A route's filters have run in the route.
    filterError:
      settings.exceptionFilters && !route
        ? await exceptionFiltersOf(enhancers, component, method)
        : undefined,
    completers: kind === 'tool' ? undefined : new Map([...enumCompleters(input), ...completers]),
    content: options.content,
    timeoutMs: options.timeoutMs,
    defaultTimeoutMs: settings.timeoutMs,
    ttlMs: options.ttlMs,
    cacheScope: options.cacheScope,
    invoke: (call) => andThen(invoke(call), readFile),
    describe: (server) => ({ ...describeServed(draft, handler, added, nestInterceptors), server }),
  };
  return handler;
}

/** The controller's host, then Nest's guards, then MCP guards. */
async function guardsOf(draft: HandlerDraft, mcpGuards: readonly McpGuard[]): Promise<Guards> {
  const { kind, source, implementation, build } = draft;
  const { input, component, method, shared } = implementation;
  const { servers } = implementation.placement;
  const names = propertiesOf(input.jsonSchema).map(([name]) => name);
  const coerce = coercionOf(kind, input, draft.toolSettings.schemaStyle, build);
  const exposure = shared ?? flatExposure(names, (sent) => coerce(copyJson(sent)));
  const nest = await build.nestGuards.ofHandler(component, method, exposure, servers);
  const { counting, callGuards } = nest;
  const all = [
    ...hostGuardOf(component.type, build.adapterHost),
    ...nest.beforeValidation,
    ...mcpGuards,
  ];
  const guards = all.filter((guard) => !counting.includes(guard));

  for (const name of callGuards.length > 0 ? build.routes.endpointParams(servers, 'some') : []) {
    if (!exposure.namesIn('params').includes(name)) continue;
    build.warn(
      `${source}: its call guards find the endpoint's :${name} in params.${name}, but the method gets the argument "${name}". ` +
        `To give it the endpoint's, put @Param('${name}') in place of @McpArg('${name}')`,
    );
  }
  if (shared) shared.hasCallGuards = nest.exposesArguments;
  for (const name of (callGuards.length > 0 && shared?.hiddenNames()) || []) {
    build.warn(
      `${source}: "${name}" is the name of one argument and the route's name for another, so a call guard may read the wrong one. Rename the argument`,
    );
  }
  return {
    guards,
    countingGuards: counting,
    // A count that ran out would show that a concealed handler exists.
    firstRoundGuards: build.settings.denials === 'conceal' ? [...guards, ...counting] : all,
    callGuards,
    checkCall:
      shared || nest.exposesArguments ? (call) => exposure.checkCall(call, callGuards) : undefined,
  };
}

/** The controller's host, then what the route's guards can say ahead of a call, then MCP guards. */
async function routeGuardsOf(
  { implementation: { input, placement }, build }: HandlerDraft,
  { target, precheck }: NonNullable<Implementation['route']>,
  mcpGuards: readonly McpGuard[],
): Promise<Guards> {
  const names = propertiesOf(input.jsonSchema).map(([name]) => name);
  const nest = precheck ? await guardsAheadOfRoute(target, names, placement.servers, build) : [];
  const guards = [...hostGuardOf(target.controller, build.adapterHost), ...nest, ...mcpGuards];
  return { guards, firstRoundGuards: guards, countingGuards: [], callGuards: [] };
}

function withCounting(guards: Guards, counting: readonly McpGuard[]): Guards {
  if (counting.length === 0) return guards;
  return {
    ...guards,
    countingGuards: [...guards.countingGuards, ...counting],
    firstRoundGuards: [...guards.firstRoundGuards, ...counting],
  };
}

function enumCompleters({ jsonSchema }: McpSchema): [string, Completer][] {
  return propertiesOf(jsonSchema).map(([name, schema]) => [
    name,
    completeFrom(enumValuesOf(schema)),
  ]);
}

function readFile(value: unknown): unknown {
  if (!(value instanceof StreamableFile)) return value;
  return buffer(value.getStream()).then((bytes) => new TypedBytes(bytes, value.getHeaders().type));
}
