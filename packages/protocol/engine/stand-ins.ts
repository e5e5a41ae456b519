import type { Exchange, McpPlatformRequest } from './exchange.js';

/** An exchange with no HTTP behind it and no one to write to. */
export function silentExchange(transport: Exchange['transport'], requestFields: object): Exchange {
  const ignore = (): void => undefined;
  return {
    transport,
    request: standInRequest(requestFields),
    response: standInResponse(),
    status: 200,
    canStream: false,
    setHeader: ignore,
    openStream: ignore,
    keepAlive: ignore,
    send: ignore,
    onClose: () => ignore,
  };
}

/** A request for guards and providers to read where there is no HTTP. */
function standInRequest(fields: object): McpPlatformRequest {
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
function standInResponse(): object {
  const response: Record<string, unknown> = { statusCode: 200, getHeader: () => undefined };
  for (const method of ['setHeader', 'header', 'set', 'status', 'code', 'cookie', 'on', 'once']) {
    response[method] = (): object => response;
  }
  return response;
}
