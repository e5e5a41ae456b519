import { Logger, type CanActivate, type ExecutionContext } from '@nestjs/common';
import {
  allow,
  deny,
  type GuardDecision,
  type HandlerContext,
  type McpGuard,
  type McpPlatformRequest,
} from '../../protocol/index.js';
import type { Component } from '../discovery/components.js';
import type { MethodFunction } from '../decorators/metadata.js';
import type { Settings } from '../module/settings.js';
import { isMeantBy, type Enhancer, type Enhancers } from './enhancers.js';
import { enhancerArguments, executionContext, type EnhancerTarget } from './execution-context.js';
import { trapRouteInput } from './route-input-trap.js';
import { settle } from './settle.js';

export const ACCESS_DENIED = 'access denied';

export async function canActivate(
  guard: Enhancer<CanActivate>,
  context: ExecutionContext,
): Promise<boolean> {
  const instance = await guard.get(context.getArgByIndex<McpPlatformRequest>(0));
  return Boolean(await settle(instance.canActivate(context)));
}

/** Sorts the app's Nest guards into those of the endpoint, of the common check and of calls. */
export class NestGuards {
  private readonly logger = new Logger('McpModule');
  private readonly reported = new Set<string>();
  private readonly boundCallGuards = new Set<unknown>();

  constructor(
    private readonly settings: Settings,
    private readonly enhancers: Enhancers,
  ) {}

  /** A global guard runs as the app configured it. Any other is resolved by its class. */
  async ofEndpoint(): Promise<Enhancer<CanActivate>[]> {
    const global = await this.enhancers.allGlobal('guard');
    const found = this.settings.endpointGuards.map(async (entry) => {
      const bound = global.filter((guard) => isMeantBy(guard, entry));
      return bound.length > 0 ? bound : this.enhancers.resolve('guard', [entry]);
    });
    return (await Promise.all(found)).flat();
  }

  async ofHandler(
    component: Component,
    method: MethodFunction,
  ): Promise<{ guards: McpGuard[]; callGuards: McpGuard[] }> {
    const target = { type: component.type, method };
    const bound = [
      ...(await this.enhancers.global('guard')),
      ...(await this.enhancers.local('guard', component, method)),
    ];
    const guards: McpGuard[] = [];
    const callGuards: McpGuard[] = [];
    for (const guard of bound) {
      const entry = this.settings.callGuards.find((each) => isMeantBy(guard, each));
      if (entry) {
        this.boundCallGuards.add(entry);
        callGuards.push({
          name: guard.name,
          check: (ctx) => decide(guard, target, ctx as HandlerContext),
        });
      } else if (!this.runsAtEndpoint(guard)) {
        guards.push({
          name: guard.name,
          check: (ctx) => this.check(guard, target, ctx as HandlerContext),
        });
      }
    }
    return { guards, callGuards };
  }

  /** The entries of `callGuards` that no handler has bound, and that therefore never run. */
  unboundCallGuards(): unknown[] {
    return this.settings.callGuards.filter((entry) => !this.boundCallGuards.has(entry));
  }

  /** `@UseGuards(new Guard('admin'))` is not the guard that the endpoint runs, though its class is. */
  private runsAtEndpoint(guard: Enhancer<CanActivate>): boolean {
    const ownObject = guard.instance !== undefined && !guard.global;
    return this.settings.endpointGuards.some((entry) =>
      ownObject ? entry === guard.instance : isMeantBy(guard, entry),
    );
  }

  private async check(
    guard: Enhancer<CanActivate>,
    target: EnhancerTarget,
    context: HandlerContext,
  ): Promise<GuardDecision> {
    const release = trapRouteInput(context.request);
    const [outcome] = await Promise.allSettled([decide(guard, target, context)]);
    const read = release();
    if (read) this.reportOnce(guard.name, read, context.handler.source);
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

async function decide(
  guard: Enhancer<CanActivate>,
  target: EnhancerTarget,
  context: HandlerContext,
): Promise<GuardDecision> {
  const allowed = await canActivate(guard, executionContext(target, enhancerArguments(context)));
  return allowed ? allow() : deny(ACCESS_DENIED);
}
