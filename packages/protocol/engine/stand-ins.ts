import type { McpPlatformRequest } from './exchange.js';

/** A request for guards and providers to read where there is no HTTP. */
export function standInRequest(fields: object): McpPlatformRequest {
  const request = {
    method: 'POST',
    url: '/',
    headers: {} as McpPlatformRequest['headers'],
    params: {},
    query: {},
    get: (name: string): unknown => request.headers[name.toLowerCase()],
    header: (name: string): unknown => request.get(name),
    ...fields,
  };
  return request;
}

/** A response that takes the headers which a guard or an interceptor sets, and drops them. */
export function standInResponse(): object {
  const response: Record<string, unknown> = { statusCode: 200, getHeader: () => undefined };
  for (const method of ['setHeader', 'header', 'set', 'status', 'code', 'cookie', 'on', 'once']) {
    response[method] = (): object => response;
  }
  return response;
}
