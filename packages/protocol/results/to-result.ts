import type { Awaitable } from '../awaitable.js';
import type { McpResult } from '../engine/incoming-request.js';
import type { HandlerSpec } from '../handlers/handler.js';
import { toPromptResult } from './prompt-result.js';
import { toResourceResult } from './resource-result.js';
import { toToolResult } from './tool-result.js';

/** Turns what a method returned into the result of its kind. */
export function toResult(handler: HandlerSpec, value: unknown, uri: string): Awaitable<McpResult> {
  if (handler.kind === 'tool') return toToolResult(handler, value);
  if (handler.kind === 'prompt') return toPromptResult(handler, value);
  return toResourceResult(handler, value, uri);
}
