import type { Meta } from './common.js';
import type { ContentBlock, PromptMessage, ResourceContents } from './content.js';

// `resultType` and the cache fields depend on the revision, so handlers never write them.

/** A tool's result, spelled out in full. */
export interface CallToolResult {
  content: ContentBlock[];
  /** Any JSON value. It must satisfy the tool's `outputSchema`, if there is one. */
  structuredContent?: unknown;
  /** The tool failed, and `content` tells the model why. */
  isError?: boolean;
  _meta?: Meta;
}

/** A prompt's result, spelled out in full. */
export interface GetPromptResult {
  description?: string;
  messages: PromptMessage[];
  _meta?: Meta;
}

/** The result of reading a resource, spelled out in full. */
export interface ReadResourceResult {
  contents: ResourceContents[];
  _meta?: Meta;
}
