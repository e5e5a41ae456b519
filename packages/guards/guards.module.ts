import { Module, type DynamicModule } from '@nestjs/common';
import { GuardsCustomizer } from './guards.customizer.js';

/** Enforces `@RequiresScope`, `@RequiresRole` and `@UseMcpGuards`. */
@Module({ providers: [GuardsCustomizer] })
export class McpGuardsModule {
  /** Import it in any module: it covers the handlers of the whole app. */
  static forRoot(): DynamicModule {
    return { module: McpGuardsModule };
  }
}
