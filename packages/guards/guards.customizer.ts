import { Inject } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { McpCustomizer, type McpCustomizableHandler } from '../core/index.js';
import { GUARDS, resolveGuard, type DeclaredGuards } from './guard-source.js';

/** Attaches the guards of a handler's class, then those of its method, in the order written. */
@McpCustomizer()
export class GuardsCustomizer implements McpCustomizer {
  constructor(@Inject(ModuleRef) private readonly moduleRef: ModuleRef) {}

  async customize(handler: McpCustomizableHandler): Promise<void> {
    // Each import of the module has a customizer, and an app-wide lookup names the same one to all.
    if (this.moduleRef.get(GuardsCustomizer, { strict: false }) !== this) return;

    for (const { sources } of handler.metadata<DeclaredGuards>(GUARDS)) {
      if (sources.length === 0) throw new Error('@UseMcpGuards() names no guard');
      for (const source of sources) handler.guard(await resolveGuard(source, handler));
    }
  }
}
