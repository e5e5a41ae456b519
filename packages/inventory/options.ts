import { ConfigurableModuleBuilder, type CanActivate, type Type } from '@nestjs/common';

/** Options of `McpInventoryModule`. */
export interface McpInventoryOptions {
  /** Also serves the inventory as JSON. Default: it is not served. */
  readonly http?: {
    /** At least one. They are all that protects the route: no global guard or gate runs for it. */
    readonly guards: readonly (Type<CanActivate> | CanActivate)[];
    /** From the root, with no global prefix. Default: the endpoint's path and `/inventory`. */
    readonly path?: string;
  };
}

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN: INVENTORY_OPTIONS } =
  new ConfigurableModuleBuilder<McpInventoryOptions>({ moduleName: 'McpInventory' })
    .setClassMethodName('forRoot')
    .setFactoryMethodName('createMcpInventoryOptions')
    .build();
