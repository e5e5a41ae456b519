import type { Type } from '@nestjs/common';
import { nameOfGuard, type McpCustomizableHandler, type McpGuard } from '../core/index.js';

export const GUARDS = Symbol.for('nestjs-mcp-modules:guards');

/** A guard that is put together for each handler at start-up, as `anyOf()` gives. */
export abstract class GuardRecipe {
  abstract build(handler: McpCustomizableHandler): McpGuard | Promise<McpGuard>;
}

/** A guard object, a guard class to be injected, or `anyOf(...)` of them. */
export type McpGuardSource = McpGuard | Type<McpGuard> | GuardRecipe;

/**
 * What one decorator records under `GUARDS`. It is a class because placeholders are filled into
 * copies of plain objects, and a copy of a guard would miss later changes to its state.
 */
export class DeclaredGuards {
  constructor(readonly sources: readonly McpGuardSource[]) {}
}

export async function resolveGuard(
  source: McpGuardSource,
  handler: McpCustomizableHandler,
): Promise<McpGuard> {
  if (!source) throw new Error('a guard is undefined. Look for a circular import');
  if (source instanceof GuardRecipe) return source.build(handler);
  if (typeof source !== 'function') return checked(source, nameOfGuard(source));
  if (!source.prototype) throw new Error('a function is not a guard. Wrap it as { check }');

  const scoped = await handler.inject(source);
  if (!scoped.requestScoped) return checked(await scoped.get({ headers: {} }), source.name);
  checked(source.prototype, source.name);
  return { name: source.name, check: async (ctx) => (await scoped.get(ctx.request)).check(ctx) };
}

function checked(guard: unknown, name: string): McpGuard {
  if (typeof (guard as Partial<McpGuard> | undefined)?.check !== 'function') {
    throw new Error(
      `${name} has no check() method. A Nest guard, with canActivate(), goes in @UseGuards`,
    );
  }
  return guard as McpGuard;
}
