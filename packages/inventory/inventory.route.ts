import {
  ConfigurableModuleBuilder,
  Inject,
  Optional,
  type CanActivate,
  type Type,
} from '@nestjs/common';
import {
  checkOptionNames,
  McpHttpExtension,
  withSource,
  type McpHttpReply,
  type McpHttpRoute,
} from '../core/index.js';
import { McpInventory } from './inventory.js';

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

@McpHttpExtension()
export class InventoryRoute implements McpHttpExtension {
  constructor(
    @Inject(McpInventory) private readonly inventory: McpInventory,
    @Optional() @Inject(INVENTORY_OPTIONS) private readonly options: McpInventoryOptions = {},
  ) {
    withSource('McpInventoryModule', () => {
      checkOptionNames(options, ['http']);
      if (!options.http) return;
      checkOptionNames(options.http, ['guards', 'path']);
      if (!Array.isArray(options.http.guards) || options.http.guards.length === 0) {
        throw new Error(
          '"http" needs at least one of "guards", since the inventory shows hidden handlers',
        );
      }
    });
  }

  routes(endpointPath: string): McpHttpRoute[] {
    if (!this.options.http) return [];
    const { guards, path = `${endpointPath.replace(/\/$/, '')}/inventory` } = this.options.http;
    const handle = async (): Promise<McpHttpReply> => ({
      headers: { 'Cache-Control': 'no-store' },
      body: await this.inventory.read(),
    });
    return [{ method: 'GET', path, guards, handle }];
  }
}
