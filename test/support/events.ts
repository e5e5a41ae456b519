import { openRpc, post, LEGACY, type WireOptions } from './wire.js';

/** Reads an SSE response one event at a time. */
export function eventsOf(response: Response) {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let buffer = '';

  /** The next block of the stream, a comment included, or undefined at its end. */
  async function block(): Promise<string | undefined> {
    while (!buffer.includes('\n\n')) {
      const { done, value } = await reader.read();
      if (done) return undefined;
      buffer += value;
    }
    const [first] = buffer.split('\n\n', 1) as [string];
    buffer = buffer.slice(first.length + 2);
    return first;
  }

  /** The next JSON-RPC message, or undefined at the end. */
  async function next(): Promise<any> {
    for (let text = await block(); text !== undefined; text = await block()) {
      const data = /^data: (.*)$/m.exec(text)?.[1];
      if (data) return JSON.parse(data);
    }
    return undefined;
  }

  async function rest(): Promise<any[]> {
    const message = await next();
    return message === undefined ? [] : [message, ...(await rest())];
  }

  return { response, block, next, rest, close: () => reader.cancel() };
}

export async function streamRpc(
  url: string,
  method: string,
  params: object,
  options?: WireOptions,
) {
  return eventsOf(await openRpc(url, method, params, options));
}

/** Does a 2025 handshake, and gives the options with which to go on in that session. */
export async function openSession(
  url: string,
  { capabilities = {}, revision = LEGACY, headers = {} }: WireOptions = {},
) {
  const clientInfo = { name: 'test-client', version: '1.0.0' };
  const params = { protocolVersion: revision, capabilities, clientInfo };
  const reply = await post(url, { jsonrpc: '2.0', id: 0, method: 'initialize', params }, headers);
  const session = {
    'mcp-protocol-version': revision,
    'mcp-session-id': reply.headers.get('mcp-session-id')!,
  };
  return { revision, headers: { ...session, ...(headers as Record<string, string>) } };
}

export async function sessionStream(url: string, headers: Record<string, string>) {
  return eventsOf(await fetch(url, { headers: { accept: 'text/event-stream', ...headers } }));
}

/** Waits for something that another party brings about. Jest's timeout bounds it. */
export async function until(condition: () => unknown): Promise<void> {
  while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 10));
}
