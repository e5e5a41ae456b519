import type { Type } from '@nestjs/common';
import type { McpCustomizableHandler, McpGuard } from '../core/index.js';

export const GUARDS = Symbol.for('nestjs-mcp-modules:guards');

/** A guard that is put together for each handler at start-up, as `anyOf()` gives. */
export abstract class GuardRecipe {
  abstract build(handler: McpCustomizableHandler): McpGuard | Promise<McpGuard>;
}

/** A guard object, a guard class to be injected, or `anyOf(...)` of them. */
export type McpGuardSource = McpGuard | Type<McpGuard> | GuardRecipe;

export async function resolveGuard(
  source: McpGuardSource,
  handler: McpCustomizableHandler,
): Promise<McpGuard> {
  if (source instanceof GuardRecipe) return source.build(handler);
  if (typeof source !== 'function') return checked(source);
  const scoped = await handler.inject(source);
  checked(scoped.requestScoped ? source.prototype : await scoped.get({ headers: {} }));
  return { name: source.name, check: async (ctx) => (await scoped.get(ctx.request)).check(ctx) };
}

function checked(guard: unknown): McpGuard {
  if (typeof (guard as Partial<McpGuard> | undefined)?.check !== 'function') {
    throw new Error(
      'an MCP guard must have a check() method. A Nest guard, with canActivate(), goes in @UseGuards',
    );
  }
  return guard as McpGuard;
}
