import type { McpPlatformRequest } from '../engine/exchange.js';

const ORIGINAL = Symbol('original request');

type View = McpPlatformRequest & { [ORIGINAL]?: McpPlatformRequest };

/** Reads like the request, but keeps to itself whatever is written to it. */
export function viewOf(request: McpPlatformRequest): McpPlatformRequest {
  const view = Object.create(request) as View;
  view[ORIGINAL] = request;
  return view;
}

/** The request behind a view, or the request itself. */
export function originalOf(request: View): McpPlatformRequest {
  return request[ORIGINAL] ?? request;
}
