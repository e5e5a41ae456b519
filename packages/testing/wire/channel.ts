import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { McpLocalEndpoint } from '../../core/index.js';
import type { ClientSettings } from '../client/options.js';
import { copyUser } from './copy-user.js';
import type { Fields, Message } from './messages.js';
import { isEventStream, messageIn, readEvents } from './read-reply.js';
import { McpTestError } from './test-error.js';

export interface Post {
  readonly headers: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
  /** Given what the server sends ahead of its reply. If it throws, the request is given up. */
  readonly onMessage?: (message: Message) => void | Promise<void>;
}

export interface Reply extends Pick<McpTestError, 'status' | 'headers'> {
  readonly result: Fields;
}

const USER_IS_NO_CREDENTIAL =
  '\n"user" sets request.user and skips no authentication. Do one of these:' +
  '\n- Send credentials in "headers".' +
  '\n- Replace the guard: with overrideGuard() if @UseGuards binds it, or else list it in "providers" and use overrideProvider().' +
  '\n- Give McpOAuthModule a "verifier" that accepts a test token, and send that.';

/** Posts one client's messages, each over a connection of its own, so that none stays open. */
export class Channel {
  constructor(
    private readonly endpoint: McpLocalEndpoint,
    private readonly settings: ClientSettings,
  ) {}

  async post(message: Message, { headers, signal, onMessage }: Post): Promise<Reply> {
    signal?.throwIfAborted();
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    const socket = await this.endpoint.connect({ user: copyUser(this.settings.user) });
    try {
      const outgoing = request({
        createConnection: () => socket,
        method: 'POST',
        path: this.settings.path ?? this.endpoint.path,
        headers: {
          accept: 'application/json, text/event-stream',
          'content-type': 'application/json',
          ...headers,
          ...this.settings.headers,
        },
        signal,
      });
      // Once the response has begun, reading it reports the same failure.
      outgoing.on('error', () => undefined).end(body);
      const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
      return await this.read(response, onMessage);
    } finally {
      socket.destroy();
    }
  }

  private async read(response: IncomingMessage, onMessage: Post['onMessage']): Promise<Reply> {
    if (!isEventStream(response)) return this.settle(response, messageIn(await text(response)));
    let last: Message | undefined;
    for await (const message of readEvents(response)) {
      if (message.method === undefined) last = message;
      else await onMessage?.(message);
    }
    return this.settle(response, last ?? 'the stream ended with no result');
  }

  /** @param reply Text, if it is not a JSON-RPC message. */
  private settle({ statusCode, headers }: IncomingMessage, reply: Message | string): Reply {
    const status = statusCode ?? 0;
    if (status === 202 && reply === '') return { status, headers, result: {} };
    const error = typeof reply === 'string' ? { message: `HTTP ${status}: ${reply}` } : reply.error;
    if (!error) return { status, headers, result: (reply as Message).result as Fields };

    const hint = status === 401 && this.settings.user !== undefined ? USER_IS_NO_CREDENTIAL : '';
    throw new McpTestError({ ...error, message: error.message + hint }, { status, headers });
  }
}
