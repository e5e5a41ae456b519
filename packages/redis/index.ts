export type { McpRedisOptions } from './options.js';
export { McpRedisModule } from './redis.module.js';
