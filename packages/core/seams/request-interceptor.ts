import type { Awaitable, McpRequest, McpResult } from '../../protocol/index.js';
import { defineSeam, joinSeam, type McpSeamOptions, type Seam } from './seam.js';

/** Wraps every JSON-RPC request. `next()` gives the result, or rejects with the error. */
export interface McpRequestInterceptor {
  intercept(request: McpRequest, next: () => Promise<McpResult>): Awaitable<McpResult>;
}

export const REQUEST_INTERCEPTOR: Seam<McpRequestInterceptor> = defineSeam(
  'request-interceptor',
  'intercept',
);

/** Marks a provider that wraps every method, lists included. It runs ahead of all handler guards. */
export function McpRequestInterceptor(options?: McpSeamOptions): ClassDecorator {
  return joinSeam(REQUEST_INTERCEPTOR, options);
}
