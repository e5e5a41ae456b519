import { Inject, Optional } from '@nestjs/common';
import {
  checkOptionNames,
  McpHttpExtension,
  withBootSource,
  type McpHttpReply,
  type McpHttpRoute,
} from '../core/index.js';
import { McpInventory } from './inventory.js';
import { INVENTORY_OPTIONS, type McpInventoryOptions } from './options.js';

/** Serves the inventory behind the guards of the `http` option. */
@McpHttpExtension()
export class InventoryRoute implements McpHttpExtension {
  constructor(
    @Inject(McpInventory) private readonly inventory: McpInventory,
    @Optional() @Inject(INVENTORY_OPTIONS) private readonly options: McpInventoryOptions = {},
  ) {
    withBootSource('McpInventoryModule', () => {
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
