import { Global, Module, type DynamicModule } from '@nestjs/common';
import { McpInventory } from './inventory.js';
import { InventoryRoute } from './inventory.route.js';
import { ConfigurableModuleClass, type McpInventoryOptions } from './options.js';

/** Provides `McpInventory` to every module, and by option serves it over HTTP. */
@Global()
@Module({ providers: [McpInventory, InventoryRoute], exports: [McpInventory] })
export class McpInventoryModule extends ConfigurableModuleClass {
  static override forRoot(options: McpInventoryOptions = {}): DynamicModule {
    return super.forRoot(options);
  }
}
