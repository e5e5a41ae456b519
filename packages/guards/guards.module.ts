import { Module, type DynamicModule } from '@nestjs/common';
import { GuardsCustomizer } from './guards.customizer.js';

/** Enforces `@RequiresScope`, `@RequiresRole` and `@UseMcpGuards`. */
@Module({ providers: [GuardsCustomizer] })
export class McpGuardsModule {
  static forRoot(): DynamicModule {
    return { module: McpGuardsModule };
  }
}
