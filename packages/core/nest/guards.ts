import { AsyncResource } from 'node:async_hooks';
import { Logger, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { lazy } from '../../json-schema/index.js';
import {
  allow,
  deny,
  nameOfGuard,
  type Awaitable,
  type CallContext,
  type GuardDecision,
  type McpGuard,
  type McpPlatformRequest,
} from '../../protocol/index.js';
import type { MethodFunction } from '../decorators/metadata.js';
import type { ServerSettings } from '../options/server-settings.js';
import type { Settings } from '../options/settings.js';
import type { Component } from './components.js';
import { isMeantBy, type Enhancer, type Enhancers } from './enhancers.js';
import {
  enhancerArguments,
  executionContext,
  settle,
  type EnhancerTarget,
} from './execution-context.js';
import { endpointInputOf, replaceParts, type ArgumentExposure, type Part } from './route-input.js';
import { checkShared, type GuardCheck } from './shared-verdicts.js';
import type { Guarded } from './watched-handler.js';
import { WatchedInput } from './watched-input.js';

export const ACCESS_DENIED = 'access denied';

/** The Nest guards of one handler, by when they run. */
export interface HandlerGuards {
  /** In their bound order: those that decide seeing and calling, and those that count. */
  readonly beforeValidation: readonly McpGuard[];
  readonly counting: readonly McpGuard[];
  readonly callGuards: readonly McpGuard[];
  /** Whether `callGuards` names one of its guards, even one that counts. */
  readonly exposesArguments: boolean;
}

export function namesOfGuards(guards: readonly McpGuard[]): string[] {
  return guards.filter(({ unlisted }) => unlisted !== true).map(nameOfGuard);
}

/**
 * @returns The verdict, and the async context that the guard has left. A guard such as that of
 * nestjs-cls enters an `AsyncLocalStorage`, which what follows is to find.
 */
export async function canActivate(
  guard: Enhancer<CanActivate>,
  context: ExecutionContext,
): Promise<{ allowed: boolean; scope: AsyncResource }> {
  const instance = await guard.get(context.getArgByIndex<McpPlatformRequest>(0));
  const allowed = Boolean(await settle(instance.canActivate(context)));
  return { allowed, scope: new AsyncResource('McpGuard') };
}

/** Sorts the app's Nest guards into those of the endpoint, of the common check and of calls. */
export class NestGuards {
  private readonly logger = new Logger('McpModule');
  private readonly reported = new Set<string>();
  private readonly boundEntries = new Set<unknown>();

  constructor(
    private readonly settings: Settings,
    private readonly enhancers: Enhancers,
  ) {}

  /** A global guard runs as the app configured it. Any other is resolved by its class. */
  async ofEndpoint({ endpointGuards }: ServerSettings): Promise<Enhancer<CanActivate>[]> {
    const global = await this.enhancers.allGlobal('guard');
    const found = endpointGuards.map(async (entry) => {
      const bound = global.filter((guard) => isMeantBy(guard, entry));
      return bound.length > 0 ? bound : this.enhancers.resolve('guard', [entry]);
    });
    return (await Promise.all(found)).flat();
  }

  /** Whether a guard limits how often anyone calls, and so keeps no one out. */
  onlyCounts(guard: Enhancer<CanActivate>): boolean {
    return (
      isThrottler(guard) || this.settings.countingGuards.some((entry) => isMeantBy(guard, entry))
    );
  }

  async ofHandler(
    component: Component,
    method: MethodFunction,
    exposure: ArgumentExposure,
    servers: readonly ServerSettings[],
  ): Promise<HandlerGuards> {
    const target: Guarded = {
      type: component.type,
      method,
      hasArgument: (part, key) => exposure.namesIn(part).includes(key as string),
    };
    const bound = [
      ...(await this.enhancers.global('guard')),
      ...(await this.enhancers.local('guard', component, method)),
    ];
    const beforeValidation: McpGuard[] = [];
    const counting: McpGuard[] = [];
    const callGuards: McpGuard[] = [];
    let exposesArguments = false;
    for (const guard of bound) {
      const onCalls = this.isListed(guard, 'callGuards');
      const counts = this.isListed(guard, 'countingGuards');
      exposesArguments ||= onCalls;
      // The servers at whose endpoint it has run already.
      const passed = servers.flatMap((server) =>
        !onCalls && !counts && runsAtEndpoint(guard, server) ? server.name : [],
      );
      if (passed.length === servers.length) continue;
      const adapt = (check: (context: CallContext) => Awaitable<GuardDecision>): McpGuard => ({
        name: guard.name,
        unlisted: isSwitchedOff(guard),
        check:
          passed.length === 0
            ? check
            : (context: CallContext) =>
                passed.includes(context.server) ? allow() : check(context),
      });
      if (counts || isThrottler(guard)) {
        const adapted = adapt((context) => count(guard, target, context, exposure));
        counting.push(adapted);
        beforeValidation.push(adapted);
      } else if (onCalls) {
        callGuards.push(adapt((context) => decide(guard, target, context)));
      } else {
        const instance = await singletonOf(guard);
        const check: GuardCheck = (context, seen) => this.check(guard, seen, context);
        beforeValidation.push(adapt((context) => checkShared(instance, check, context, target)));
      }
    }
    return { beforeValidation, counting, callGuards, exposesArguments };
  }

  /** The entries of an option that no handler has bound, and that therefore never run. */
  unbound(option: 'callGuards' | 'countingGuards'): unknown[] {
    return this.settings[option].filter((entry) => !this.boundEntries.has(entry));
  }

  /** Whether the option names the guard. That entry is then no longer unbound. */
  isListed(guard: Enhancer<CanActivate>, option: 'callGuards' | 'countingGuards'): boolean {
    const entry = this.settings[option].find((each) => isMeantBy(guard, each));
    if (entry) this.boundEntries.add(entry);
    return entry !== undefined;
  }

  private async check(
    guard: Enhancer<CanActivate>,
    target: Guarded,
    context: CallContext,
  ): Promise<GuardDecision> {
    const release = trapRouteInput(context, target);
    const [outcome] = await Promise.allSettled([decide(guard, target, context)]);
    const read = release();
    if (read) {
      this.reportOnce(guard.name, read, context.handler.source);
      context.incoming.recorder?.add({
        type: 'denied',
        by: guard.name,
        detail: `it read request.${read}, which MCP has not at that point. List it in "callGuards" or "endpointGuards"`,
      });
    }
    if (outcome.status === 'fulfilled') return read ? deny(ACCESS_DENIED) : outcome.value;
    throw outcome.reason;
  }

  private reportOnce(guard: string, property: string, source: string): void {
    if (this.reported.has(guard)) return;
    this.reported.add(guard);
    this.logger.error(
      `${guard} read request.${property} while checking ${source}. MCP has none at that point, so it denies. ` +
        'List it in "callGuards" to give it the arguments, or in "endpointGuards" to run it once per HTTP request.',
    );
  }
}

/** `@UseGuards(new Guard('admin'))` is not the guard that the endpoint runs, though its class is. */
export function runsAtEndpoint(
  guard: Enhancer<CanActivate>,
  { endpointGuards }: ServerSettings,
): boolean {
  const ownObject = guard.instance !== undefined && !guard.global;
  return endpointGuards.some((entry) =>
    ownObject ? entry === guard.instance : isMeantBy(guard, entry),
  );
}

export function singletonOf(guard: Enhancer<CanActivate>): Awaitable<CanActivate | undefined> {
  return guard.requestScoped ? undefined : guard.get({ headers: {} });
}

export async function decide(
  guard: Enhancer<CanActivate>,
  target: EnhancerTarget,
  context: CallContext,
  args: unknown[] = enhancerArguments(context),
): Promise<GuardDecision> {
  const host = executionContext(target, args);
  const { allowed, scope } = await canActivate(guard, host);
  context.afterGuard = scope;
  return allowed ? allow() : deny(ACCESS_DENIED);
}

/** As on a route, the guard may count by a value that was sent, such as the name in a login. */
function count(
  guard: Enhancer<CanActivate>,
  target: EnhancerTarget,
  context: CallContext,
  exposure: ArgumentExposure,
): Promise<GuardDecision> {
  endpointInputOf(context);
  const sent = lazy(() => exposure.sent(context));
  const restore = replaceParts(context.request, (part) => sent()[part]);
  return decide(guard, target, context).finally(restore);
}

/** `ThrottlerGuard` or a subclass, known by its methods, as its package is not ours to import. */
export function isThrottler({ type }: Enhancer<CanActivate>): boolean {
  const prototype = (type?.prototype ?? {}) as object;
  return ['getTracker', 'generateKey', 'throwThrottlingException'].every(
    (name) => name in prototype,
  );
}

/** Libraries such as nestjs-cls bind `{ canActivate: () => true }` while their guard is turned off. */
export function isSwitchedOff({ global, type, instance }: Enhancer<CanActivate>): boolean {
  if (!global || type?.name !== 'Object') return false;
  return String(Reflect.get(instance as object, 'canActivate')).replace(/\s/g, '') === '()=>true';
}

/**
 * Watches `body`, `params` and `query` while a guard runs. One that reads them was written for a
 * route, and would pass on finding nothing there.
 *
 * @returns A function that puts the request back, and names the first part that was wrongly read.
 */
function trapRouteInput(context: CallContext, target: Guarded): () => Part | undefined {
  const input = new WatchedInput(context, target);
  const restore = replaceParts(context.request, (part) => input.part(part));
  return () => {
    restore();
    return input.misread;
  };
}
