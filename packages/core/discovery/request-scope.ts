import { ContextIdFactory, type ContextId, type ModuleRef } from '@nestjs/core';
import { originalOf, type McpPlatformRequest } from '../../protocol/index.js';
import { REQUEST_CONTEXT_ID } from '../nest-internals.js';

/**
 * Opens a request's injection scope as Nest's router would, so that durable providers work.
 *
 * A view of the request gets a scope of its own, unless middleware or an endpoint guard has opened
 * one already: what they put into it, a tenant say, must reach every handler.
 */
export function enterRequestScope(
  request: McpPlatformRequest,
  moduleRef: ModuleRef,
  durable: boolean,
): ContextId {
  const original = originalOf(request);
  const owner = hasScope(original) || hasScope(original.raw) ? original : request;
  const contextId = ContextIdFactory.getByRequest(owner);
  if (!hasScope(owner)) Object.defineProperty(owner, REQUEST_CONTEXT_ID, { value: contextId });
  const payload: unknown = contextId.payload;
  const injected = durable && payload !== undefined ? payload : Object.assign(owner, payload);
  moduleRef.registerRequestByContextId(injected, contextId);
  return contextId;
}

function hasScope(request: unknown): boolean {
  return typeof request === 'object' && request !== null && REQUEST_CONTEXT_ID in request;
}
