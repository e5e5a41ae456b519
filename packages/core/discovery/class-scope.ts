import { Scope, type ForwardReference, type ScopeOptions, type Type } from '@nestjs/common';
import type { InstanceWrapper } from '../nest-internals.js';

/**
 * Whether a class that Nest has not registered would be request-scoped, by its own decorator or
 * through what it injects. `ModuleRef.create` does not ask, and makes one instance for all callers.
 */
export function needsRequestScope(type: Type, scoped: readonly InstanceWrapper[]): boolean {
  const read = <T>(key: string): T | undefined => Reflect.getMetadata(key, type) as T | undefined;
  if (read<ScopeOptions>('scope:options')?.scope === Scope.REQUEST) return true;

  const parameters = [...(read<unknown[]>('design:paramtypes') ?? [])];
  for (const { index, param } of read<{ index: number; param: unknown }[]>('self:paramtypes') ??
    []) {
    parameters[index] = param;
  }
  const properties = read<{ type: unknown }[]>('self:properties_metadata') ?? [];
  const tokens = [...parameters, ...properties.map((property) => property.type)].map(unwrap);
  return scoped.some(({ token }) => tokens.includes(token));
}

function unwrap(token: unknown): unknown {
  return (token as Partial<ForwardReference<() => unknown>> | undefined)?.forwardRef?.() ?? token;
}
