export { anyOf } from './any-of.js';
export { RequiresRole, RequiresScope, UseMcpGuards } from './guard.decorators.js';
export type { McpGuardSource } from './guard-source.js';
export { McpGuardsModule } from './guards.module.js';
