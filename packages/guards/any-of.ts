import type { GuardDecision, GuardDenial, McpContext, McpGuard } from '../core/index.js';
import { deny, nameOfGuard, type McpCustomizableHandler } from '../core/index.js';
import { GuardRecipe, resolveGuard, type McpGuardSource } from './guard-source.js';

/** One guard of several: it allows as soon as one of them does. */
export function anyOf(...guards: McpGuardSource[]): McpGuardSource {
  return new AnyOf(guards);
}

class AnyOf extends GuardRecipe {
  constructor(private readonly sources: readonly McpGuardSource[]) {
    super();
  }

  async build(handler: McpCustomizableHandler): Promise<McpGuard> {
    if (this.sources.length === 0) throw new Error('anyOf() names no guard');
    const guards = await Promise.all(this.sources.map((source) => resolveGuard(source, handler)));
    const name = `anyOf(${guards.map(nameOfGuard).join(', ')})`;
    return { name, check: (ctx) => firstToAllow(guards, ctx) };
  }
}

async function firstToAllow(guards: readonly McpGuard[], ctx: McpContext): Promise<GuardDecision> {
  const denials: GuardDenial[] = [];
  const failures: unknown[] = [];
  for (const guard of guards) {
    try {
      const decision = await guard.check(ctx);
      if (decision.allowed === true) return decision;
      denials.push(decision);
    } catch (error) {
      // One that throws denies, and leaves the others their say.
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
  const reasons = new Set(denials.map(({ reason }) => reason));
  return deny([...reasons].join(', or '), denials.find(({ details }) => details)?.details);
}
