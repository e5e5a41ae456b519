export { McpAuditSink, type McpAuditEvent } from './audit/audit-event.js';
export { McpCorrelation } from './correlation/correlation.js';
export { McpObservabilityModule } from './observability.module.js';
export type { McpAuditOptions, McpObservabilityOptions } from './options.js';
export type { McpOutcome } from './outcome.js';
