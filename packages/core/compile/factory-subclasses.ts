import { isDeepStrictEqual } from 'node:util';
import type { Type } from '@nestjs/common';
import {
  allow,
  firstDenial,
  nameOfGuard,
  type CallContext,
  type Handler,
  type McpGuard,
} from '../../protocol/index.js';
import type { MethodFunction } from '../decorators/metadata.js';
import { classOf } from '../nest/components.js';
import { namesOfGuards } from '../nest/guards.js';
import { checkNothingWasDropped, keysAddedBy } from '../nest/lost-metadata.js';
import type { Settings } from '../options/settings.js';
import { compileHandler, type CompiledHandler } from './compile-handler.js';
import { HandlerDraft } from './draft.js';
import { methodImplementation } from './method.js';

/** Names the subclass whose guards a task has passed. Task records hold it. */
const CHECKED_CLASS = 'mcp.checked-class';

/** The keys of this package, and Nest's lists of enhancers. */
const READ_BY_NO_GUARD =
  /^(Symbol\(nestjs-mcp-modules:|__(guards|interceptors|pipes|exceptionFilters)__$)/;

/**
 * A scoped factory may give each request another subclass, with decorators of its own. Such
 * a subclass gets a handler of its own when it is first seen, whose guards and method then run.
 */
export async function withFactorySubclasses(
  base: CompiledHandler,
  draft: HandlerDraft,
): Promise<CompiledHandler> {
  const { component, methodName, route } = draft.implementation;
  if (methodName === undefined || route || !component.wrapper.isNotMetatype) return base;
  const provider = await draft.build.components.instanceOf(component);
  const addedBy = (instance: unknown): string[] => keysAddedBy(component, methodName, instance);
  if (!provider.requestScoped) {
    const { isTransient } = component.wrapper;
    if (!isTransient || addedBy(await provider.get({ headers: {} })).length === 0) return base;
  }
  const compiled = new Map<Type, Promise<Handler>>();
  const checked = new WeakMap<object, Handler>();

  const subclassFor = async ({ request }: CallContext): Promise<Type | undefined> => {
    // A factory that fails is left to fail the call.
    const [made] = await Promise.allSettled([provider.get(request)]);
    if (made.status === 'rejected' || !(made.value instanceof component.type)) return undefined;
    return addedBy(made.value).length > 0 ? classOf(made.value) : undefined;
  };
  const handlerOf = (type: Type): Promise<Handler> => {
    const handler = compiled.get(type) ?? compileSubclass(type, base, draft);
    compiled.set(type, handler);
    return handler;
  };

  const guard: McpGuard = {
    name: 'of the subclass',
    unlisted: true,
    check: async (ctx) => {
      const context = ctx as CallContext;
      const type = await subclassFor(context);
      if (!type) return allow();
      const handler = await handlerOf(type);
      const denied = await firstDenial(handler.guards, context);
      if (denied) return denied.denial;
      checked.set(context.request, handler);
      context.incoming.propagated[CHECKED_CLASS] = type.name;
      return allow();
    },
  };
  // The class's own counting guards have had their turn.
  const counted = base.countingGuards.map(nameOfGuard);
  const counting: McpGuard = {
    ...guard,
    check: async (ctx) => {
      const context = ctx as CallContext;
      const all = checked.get(context.request)?.countingGuards ?? [];
      const added = all.filter((each) => !counted.includes(nameOfGuard(each)));
      return (await firstDenial(added, context))?.denial ?? allow();
    },
  };
  const inTask = async (context: CallContext): Promise<Handler | undefined> => {
    if (context.incoming.transport !== 'detached') return undefined;
    const type = await subclassFor(context);
    return type && type.name === context.incoming.propagated[CHECKED_CLASS]
      ? handlerOf(type)
      : undefined;
  };

  return {
    ...base,
    guards: [...base.guards, guard],
    countingGuards: [...base.countingGuards, counting],
    firstRoundGuards: [...base.firstRoundGuards, guard, counting],
    checkCall: async (call) => (checked.get(call.context.request) ?? base).checkCall?.(call),
    // The class's own `invoke` refuses an instance whose decorators it would overlook.
    invoke: async (call) =>
      (checked.get(call.context.request) ?? (await inTask(call.context)) ?? base).invoke(call),
  };
}

async function compileSubclass(
  type: Type,
  base: CompiledHandler,
  { kind, options, implementation, build }: HandlerDraft,
): Promise<Handler> {
  const methodName = implementation.methodName as string;
  const method = Reflect.get(type.prototype as object, methodName) as MethodFunction;
  checkNothingWasDropped(type, methodName, method);
  build.requirements.check(type, methodName);
  const host = { component: { ...implementation.component, type }, methodName, method };
  const own = await methodImplementation({ kind, options }, host, build);
  const handler = await compileHandler(new HandlerDraft(kind, options, own, build));
  // These were fixed when the class was listed.
  const fixed = ({ input, interceptors, servers, toolset }: CompiledHandler): unknown => [
    input.jsonSchema,
    servers,
    toolset,
    Object.values(interceptors).map(({ length }) => length),
  ];
  if (!isDeepStrictEqual(fixed(handler), fixed(base))) {
    throw new Error(
      `${type.name} changes the arguments or the MCP interceptors, servers or toolset of ${base.source}. Move that decorator to the class that declares it`,
    );
  }
  const added = keysAddedBy(
    implementation.component,
    methodName,
    Object.create(type.prototype as object),
  );
  if (changesCounting(base, handler, added, build.settings)) {
    throw new Error(
      `${type.name} has decorators for a guard that counts calls of ${base.source} before the factory has run. Move them to the class that declares it, or use @RateLimit`,
    );
  }
  return handler;
}

/** A Nest guard that counts runs once, and sees only the class that declares the handler. */
function changesCounting(
  base: Handler,
  subclass: Handler,
  addedKeys: readonly string[],
  { countingGuards }: Settings,
): boolean {
  const counted = namesOfGuards(base.countingGuards);
  if (counted.length === 0) return false;
  const repeated = namesOfGuards(subclass.countingGuards).filter((name) => counted.includes(name));
  if (repeated.length > counted.length) return true;
  // A throttler reads its own keys. A guard of the app may read any.
  return addedKeys.some((key) =>
    countingGuards.length > 0 ? !READ_BY_NO_GUARD.test(key) : key.startsWith('THROTTLER:'),
  );
}
