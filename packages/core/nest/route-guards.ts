import type { CanActivate } from '@nestjs/common';
import { lazy } from '../../json-schema/index.js';
import {
  allow,
  deny,
  type CallContext,
  type GuardDecision,
  type McpGuard,
} from '../../protocol/index.js';
import type { ServerSettings } from '../options/server-settings.js';
import type { Settings } from '../options/settings.js';
import type { AppRoute } from './app-route.js';
import { isMeantBy, type Enhancer, type Enhancers } from './enhancers.js';
import {
  ACCESS_DENIED,
  decide,
  isSwitchedOff,
  isThrottler,
  runsAtEndpoint,
  singletonOf,
  type NestGuards,
} from './guards.js';
import { deniedByRoute, isClientError } from './http-exceptions.js';
import type { BoundMiddleware } from './middleware.js';
import { RouteCheck } from './route-check.js';
import { checkShared, type GuardCheck } from './shared-verdicts.js';
import type { Guarded } from './watched-handler.js';

/**
 * The guards of a route, as far as they can decide ahead of a request to it. Those that count or
 * that are for calls are left to the route.
 *
 * @param argumentNames Those of the tool.
 */
export async function guardsAheadOfRoute(
  route: AppRoute,
  argumentNames: readonly string[],
  servers: readonly ServerSettings[],
  {
    nestGuards,
    enhancers,
    middleware,
  }: { nestGuards: NestGuards; enhancers: Enhancers; middleware: BoundMiddleware },
): Promise<McpGuard[]> {
  const { component, controller: type, method, declared } = route;
  const bound = [
    ...(await enhancers.global('guard')),
    ...(await enhancers.local('guard', component, method)),
  ];
  // Where the route has middleware that the endpoint lacks, its guards may count on what that sets.
  const undecidedOn = lazy(() =>
    servers.flatMap((server) =>
      middleware.missingAtEndpoint(server, type, declared).length > 0 ? server.name : [],
    ),
  );
  const handler = guardedRoute(route, argumentNames);
  const adapted: McpGuard[] = [];
  for (const guard of bound) {
    const listed = (['callGuards', 'countingGuards'] as const).filter((option) =>
      nestGuards.isListed(guard, option),
    );
    const passed = servers.flatMap((server) => (runsAtEndpoint(guard, server) ? server.name : []));
    if (listed.length > 0 || isThrottler(guard) || passed.length === servers.length) continue;
    const instance = await singletonOf(guard);
    const check: GuardCheck = (context, seen) => checkAheadOfRoute(guard, seen, context);
    adapted.push({
      name: guard.name,
      unlisted: isSwitchedOff(guard),
      check: (context: CallContext) =>
        passed.includes(context.server) ||
        undecidedOn().includes(context.server) ||
        RouteCheck.isUndecided(context)
          ? allow()
          : checkShared(instance, check, context, handler),
    });
  }
  return adapted;
}

/** The guards of a route that `guardsAheadOfRoute` has had no verdict from for this call, in their order. */
export async function guardsLeftToRoute(
  { component, method }: AppRoute,
  context: CallContext,
  enhancers: Enhancers,
  { servers, callGuards, countingGuards }: Settings,
): Promise<{ name: string; isThrottler: boolean }[]> {
  const server = servers.find(({ name }) => name === context.server) as ServerSettings;
  const local = await enhancers.local('guard', component, method);
  const asked = [...(await enhancers.global('guard')), ...local].filter(
    (guard) =>
      !isThrottler(guard) &&
      !runsAtEndpoint(guard, server) &&
      ![...callGuards, ...countingGuards].some((entry) => isMeantBy(guard, entry)),
  );
  const decided = asked.slice(0, RouteCheck.countDecided(context));
  return [...(await enhancers.allGlobal('guard')), ...local]
    .filter((guard) => !decided.includes(guard) && !isSwitchedOff(guard))
    .filter((guard) => isThrottler(guard) || !runsAtEndpoint(guard, server))
    .map((guard) => ({ name: guard.name, isThrottler: isThrottler(guard) }));
}

function guardedRoute(route: AppRoute, argumentNames: readonly string[]): Guarded {
  return {
    type: route.controller,
    method: route.method,
    hasArgument: (_part, key) => argumentNames.includes(key as string),
    route: {
      httpMethod: route.httpMethod,
      get pattern() {
        return route.forms()[0]?.pattern ?? '';
      },
      get version() {
        return route.version;
      },
    },
  };
}

function checkAheadOfRoute(
  guard: Enhancer<CanActivate>,
  handler: Guarded,
  context: CallContext,
): Promise<GuardDecision> {
  return RouteCheck.of(context, handler)
    .run((args) => decide(guard, handler, context, args), deny(ACCESS_DENIED))
    .catch((error: unknown) => {
      const denial = isClientError(error) && error.getStatus() === 401 && deniedByRoute(context);
      if (denial) return denial;
      throw error;
    });
}
