// All that `core` uses. What users may use is listed in core's own entry point.
export { holderOf, holderSoFar } from './call/admission.js';
export {
  answerDetached,
  detach,
  type McpDetachedCall,
  type McpRunOptions,
  type McpRunOutcome,
} from './call/background-call.js';
export { CallContext, originalOf, requestOf } from './call/call-context.js';
export { watchPlainData, type SharedCheck } from './call/shared-check.js';
export { callerOf, setCaller, type McpCaller, type McpPinnedCaller } from './call/caller.js';
export {
  DEFAULT_SERVER,
  McpContext,
  McpElicitor,
  McpPromptContext,
  McpResourceContext,
  McpToolContext,
} from './call/context.js';
export {
  buildDescriptor,
  checkDeclaration,
  checkToolDefaults,
  type AnyHandlerOptions,
  type McpPromptOptions,
  type McpResourceOptions,
  type McpResourceTemplateOptions,
  type McpToolDefaults,
  type McpToolOptions,
} from './call/declaration.js';
export { FormSchemas } from './call/form-schemas.js';
export {
  allow,
  deny,
  firstDenial,
  nameOfGuard,
  scopeGuard,
  scopesOf,
  type Denied,
  type GuardDecision,
  type McpGuard,
} from './call/guards.js';
export {
  STRATA,
  type Call,
  type Completer,
  type Handler,
  type McpCall,
  type McpCallInterceptor,
  type McpDescriptor,
  type McpHandlerInfo,
  type McpHandlerKind,
  type McpStratum,
} from './call/handler.js';
export { HEADER_KEYWORD, paramHeadersOf } from './call/param-headers.js';
export {
  completePrincipal,
  identityOf,
  principalFromUser,
  type McpPrincipal,
} from './call/principal.js';
export type {
  McpForm,
  McpFormAnswer,
  McpInputRequest,
  McpQuestionOptions,
  McpRoot,
  McpSample,
  McpSampleRequest,
  McpUrlAnswer,
  McpUrlQuestion,
  SamplingContent,
  SamplingMessage,
} from './call/question-types.js';
export type { McpProgress } from './call/reporter.js';
export {
  IncomingRequest,
  type McpClient,
  type McpClientFeature,
  type McpClientInfo,
  type McpRequest,
  type McpResult,
  type Services,
} from './call/request.js';
export { listSome, SEE_REPLY } from './call/error-reasons.js';
export type { McpHandlerKey, McpReason, McpRequestRecord } from './call/request-record.js';
export { RequestRecorder, type RequestLog } from './call/request-recorder.js';
export { declaresOutput } from './call/results.js';
export { McpInputRequired, type McpReplay } from './call/round.js';
export { formOf, TypedBytes, type ValueForm } from './call/value-form.js';
export { duplicatesAmong } from './catalogue/catalogue.js';
export type { McpSourceContext, ToolSource } from './catalogue/tool-source.js';
export type { CapabilityContribution } from './methods/capabilities.js';
export { completeFrom } from './methods/completion.js';
export type { McpSubscription, McpTopic } from './methods/listeners.js';
export type { ContributedMethod, McpMethodContext } from './methods/contributed.js';
export { createServer, type Server, type ServerDefinition } from './server/server.js';
export { Budget } from './state/budget.js';
export { McpBus, MemoryBus, Relay, type RelayMessages } from './state/bus.js';
export { canonicalJson, Sealer, withBindingPrefix } from './state/sealing.js';
export { McpSharedRedis } from './state/shared-redis.js';
export { currentContext } from './call/context.js';
export { SLOW_BODY_BYTES } from './state/turns.js';
export { GrantStore } from './state/grant-store.js';
export { Lease, SMALL_BYTES, type McpBudgetRefusalCause } from './state/pool.js';
export { McpStore, MemoryStore } from './state/store.js';
export { andThen, isThenable, type Awaitable } from './wire/awaitable.js';
export { audio, embeddedResource, image, resourceLink, text } from './wire/content-builders.js';
export { ErrorPolicy } from './wire/error-policy.js';
export {
  ForbiddenArgumentError,
  invalidParams,
  invalidRequest,
  McpCancelledError,
  McpErrorCode,
  McpForbiddenError,
  McpMaskedError,
  McpProtocolError,
  RateLimitError,
  TooManyRequestsError,
  McpToolError,
  McpUnavailableError,
  McpValidationError,
  NotFoundError,
  quote,
  Refusal,
  type GuardDenial,
  type GuardDenialDetails,
} from './wire/errors.js';
export {
  headerOf,
  silentExchange,
  type Exchange,
  type HttpHeaders,
  type McpNarrowing,
  type McpPlatformRequest,
  type McpTransport,
} from './wire/exchange.js';
export { nestedTooDeep, parseJson, type JsonText, type RequestId } from './wire/json-rpc.js';
export { DEFAULT_LIMITS, describeLimit, type McpLimits } from './wire/limits.js';
export { checkDuration, checkOptionNames, withoutNulls } from './wire/option-checks.js';
export {
  PROTOCOL_REVISIONS,
  type McpRevision,
  type McpRevisionRange,
} from './wire/revision-names.js';
export type {
  Annotations,
  AudioContent,
  CacheScope,
  CallToolResult,
  ClientCapabilities,
  ContentBlock,
  EmbeddedResource,
  GetPromptResult,
  Icon,
  ImageContent,
  LoggingLevel,
  Meta,
  Prompt,
  PromptMessage,
  ReadResourceResult,
  Resource,
  ResourceContents,
  ResourceLink,
  ResourceTemplate,
  ServerCapabilities,
  TextContent,
  Tool,
  ToolAnnotations,
} from './wire/types.js';
