import { McpCustomizer, type McpCustomizableHandler } from '../core/index.js';
import { GUARDS, resolveGuard, type McpGuardSource } from './guard-source.js';

/** Attaches the guards of a handler's class, then those of its method, in the order written. */
@McpCustomizer()
export class GuardsCustomizer implements McpCustomizer {
  async customize(handler: McpCustomizableHandler): Promise<void> {
    for (const sources of handler.metadata<readonly McpGuardSource[]>(GUARDS)) {
      if (sources.length === 0) throw new Error('@UseMcpGuards() names no guard');
      for (const source of sources) handler.guard(await resolveGuard(source, handler));
    }
  }
}
