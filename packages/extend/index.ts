// What the author of a module needs. A new export of that kind goes here, and not in the root.

// Extending the server
export { McpMetadata, type McpDecorator } from '../core/index.js';
export { McpDecoratorError } from '../core/options/checks.js';
export { RequiresModule } from '../core/index.js';
export type { McpScoped } from '../core/index.js';
export {
  McpContributor,
  type McpContribution,
  type McpMethodContribution,
  type McpRegistry,
} from '../core/index.js';
export { invalidParams, type McpMethodContext } from '../protocol/index.js';
export {
  McpCustomizer,
  type McpCustomizableHandler,
  type McpDeclaredHandler,
  type McpParameter,
} from '../core/index.js';
export {
  McpHttpExtension,
  type McpHttpRefusal,
  type McpHttpReply,
  type McpHttpRoute,
} from '../core/index.js';
export type {
  McpGateContext,
  McpHttpMount,
  McpHttpMountCall,
  McpHttpTarget,
  McpServerInfo,
  McpStoredCaller,
} from '../core/decorators/http-extension.js';
export { principalFromUser, type McpCaller, type McpPinnedCaller } from '../protocol/index.js';
export { McpAccessEvents, type McpAccessEvent } from '../core/servers/mcp-access-events.js';
export { McpLocalEndpoint } from '../core/index.js';
export { McpRequestInterceptor } from '../core/index.js';
export { McpSchemaSource } from '../core/index.js';
export type { McpServedHandler } from '../core/index.js';
export { McpCatalogue } from '../core/index.js';
export type { McpSeamOptions } from '../core/index.js';
export {
  canonicalJson,
  McpForbiddenError,
  McpMaskedError,
  McpValidationError,
  nameOfGuard,
  type Awaitable,
  type McpCall,
  type McpCallInterceptor,
  type McpDescriptor,
  type McpHandlerInfo,
  type McpHandlerKind,
  type McpRequest,
  type McpResult,
  type McpRevision,
  type McpRevisionRange,
  type McpStratum,
} from '../core/index.js';
export {
  misspelledNames,
  redactValues,
  type McpParseResult,
  type McpSchema,
  type McpSchemaDeclaration,
  type McpSchemaTools,
  type McpViolation,
} from '../core/index.js';
export { snakeCase } from '../core/decorators/handlers.js';
export { narrowingAt } from '../core/servers/paths.js';
export { requestOf, scopeGuard } from '../protocol/index.js';

// Calling the app's REST routes
export type { McpAppRoute, McpRouteParameter } from '../core/decorators/app-route.js';
export type { McpRouteContribution } from '../core/decorators/contributor.js';
export {
  McpAppRoutes,
  type McpRouteInput,
  type McpRouteReply,
} from '../core/http/mcp-app-routes.js';

// Running a call apart from its request
export { McpInvoker, type McpAuthorization } from '../core/index.js';
export {
  identityOf,
  type McpDetachedCall,
  type McpInputRequest,
  type McpProgress,
  type McpReplay,
  type McpRunOptions,
  type McpRunOutcome,
  type McpSubscription,
  type McpTopic,
  type McpTransport,
} from '../core/index.js';

// Checking a module's options
export { BootMistakes } from '../core/options/checks.js';
export { withBootSource } from '../core/index.js';
export { checkDuration, checkOptionNames } from '../core/index.js';
export { isLoopback } from '../core/options/origin.js';

// How full a replica is, and what it refuses
export {
  McpBudget,
  type McpBudgetRefusal,
  type McpBudgetUsage,
} from '../core/servers/mcp-budget.js';
export type { McpBudgetRefusalCause } from '../protocol/index.js';

// What became of each request, and why
export { McpRequestLog, type McpRequestListener } from '../core/servers/mcp-request-log.js';
export type { McpHandlerKey, McpReason, McpRequestRecord } from '../protocol/index.js';

// What replicas share
export { GrantStore, McpSharedRedis } from '../protocol/index.js';
export { McpBus, McpReplacements, McpStore, McpUnavailableError } from '../core/index.js';

// The revisions that are served, and the name of the server that the top-level options describe
export { DEFAULT_SERVER, PROTOCOL_REVISIONS } from '../protocol/index.js';
