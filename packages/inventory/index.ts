export { McpInventory, type McpInventoryEntry, type McpInventoryReport } from './inventory.js';
export { McpInventoryModule } from './inventory.module.js';
export type { McpInventoryOptions } from './options.js';
