import { Module, type DynamicModule } from '@nestjs/common';
import { ConfigurableModuleClass, type McpAppsOptions } from './options.js';
import { ViewContributor } from './view.contributor.js';
import { ViewCustomizer } from './view.customizer.js';

/** Serves interactive views, and links tools to them, by the MCP Apps extension. */
@Module({ providers: [ViewContributor, ViewCustomizer] })
export class McpAppsModule extends ConfigurableModuleClass {
  static override forRoot(options: McpAppsOptions = {}): DynamicModule {
    return super.forRoot(options);
  }
}
