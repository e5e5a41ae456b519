import { McpCustomizer, type McpCustomizableHandler } from '../core/index.js';
import { GUARDS, resolveGuard, type DeclaredGuards } from './guard-source.js';

/** Each import of the module has a customizer, and only the first to see a handler guards it. */
const guarded = new WeakSet<McpCustomizableHandler>();

/** Attaches the guards of a handler's class, then those of its method, in the order written. */
@McpCustomizer()
export class GuardsCustomizer implements McpCustomizer {
  async customize(handler: McpCustomizableHandler): Promise<void> {
    if (guarded.has(handler)) return;
    guarded.add(handler);

    for (const { sources } of handler.metadata<DeclaredGuards>(GUARDS)) {
      if (sources.length === 0) throw new Error('@UseMcpGuards() names no guard');
      for (const source of sources) handler.guard(await resolveGuard(source, handler));
    }
  }
}
