export const MODERN = '2026-07-28';
export const LEGACY = '2025-11-25';
export const ERAS = [MODERN, LEGACY] as const;

export interface WireOptions {
  revision?: string;
  /** An undefined value leaves out a header that would otherwise be sent. */
  headers?: Record<string, string | undefined>;
  /** Sent in the envelope, and so only in 2026-07-28. */
  capabilities?: object;
  id?: string | number;
  signal?: AbortSignal;
}

/** Posts any body, and reads a JSON reply if there is one. */
export async function post(url: string, body: unknown, headers: WireOptions['headers'] = {}) {
  return readReply(await send(url, body, headers));
}

/** One well-formed request with no client library between the test and the wire. */
export async function rpc(url: string, method: string, params: object = {}, options?: WireOptions) {
  return readReply(await openRpc(url, method, params, options));
}

export function callTool(url: string, name: string, args: unknown = {}, options?: WireOptions) {
  return rpc(url, 'tools/call', { name, arguments: args }, options);
}

/** As `rpc`, but leaves the response unread. */
export function openRpc(
  url: string,
  method: string,
  params: object = {},
  options: WireOptions = {},
) {
  const { revision = MODERN, headers, capabilities = {}, id = 1, signal } = options;
  const message = { jsonrpc: '2.0', id, method, params };
  if (revision !== MODERN) {
    return send(url, message, { 'mcp-protocol-version': revision, ...headers }, signal);
  }
  const { name, uri, taskId, _meta } = params as Record<string, unknown>;
  const subject = name ?? uri ?? taskId;
  message.params = {
    ...params,
    _meta: {
      'io.modelcontextprotocol/protocolVersion': revision,
      'io.modelcontextprotocol/clientCapabilities': capabilities,
      ...(_meta as object),
    },
  };
  const routing = {
    'mcp-protocol-version': revision,
    'mcp-method': method,
    'mcp-name': typeof subject === 'string' ? headerValue(subject) : undefined,
  };
  return send(url, message, { ...routing, ...headers }, signal);
}

function send(url: string, body: unknown, extra: WireOptions['headers'], signal?: AbortSignal) {
  const headers = Object.entries({
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    ...extra,
  }).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const raw = typeof body === 'string' || body instanceof Uint8Array;
  return fetch(url, { method: 'POST', headers, body: raw ? body : JSON.stringify(body), signal });
}

async function readReply(response: Response) {
  const text = await response.text();
  const isJson = response.headers.get('content-type')?.startsWith('application/json');
  const body: any = isJson ? JSON.parse(text) : undefined;
  const { status, headers } = response;
  return { status, headers, text, body, result: body?.result, error: body?.error };
}

function headerValue(text: string) {
  return /^[!-~]*$/.test(text) ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}
