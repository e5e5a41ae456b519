export type { ClientCapabilities, ServerCapabilities } from './capabilities.js';
export type { Annotations, CacheScope, Icon, Implementation, Meta, Role } from './common.js';
export {
  audio,
  embeddedResource,
  type EmbeddedResourceSource,
  image,
  resourceLink,
  text,
} from './content-builders.js';
export type {
  AudioContent,
  BlobResourceContents,
  ContentBlock,
  EmbeddedResource,
  ImageContent,
  PromptMessage,
  ResourceContents,
  ResourceLink,
  TextContent,
  TextResourceContents,
} from './content.js';
export type {
  Prompt,
  PromptArgument,
  Resource,
  ResourceTemplate,
  Tool,
  ToolAnnotations,
} from './descriptors.js';
export { isLogLevel, LOG_LEVELS, type LoggingLevel } from './log-level.js';
export {
  isCallToolResult,
  isContentBlock,
  isGetPromptResult,
  isPromptMessage,
  isReadResourceResult,
  isResourceContents,
} from './predicates.js';
export type { CallToolResult, GetPromptResult, ReadResourceResult } from './results.js';
