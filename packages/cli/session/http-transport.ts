import {
  extractWWWAuthenticateParams,
  isJSONRPCRequest,
  StreamableHTTPClientTransport,
  type AuthProvider,
} from '@modelcontextprotocol/client';
import type { HttpTarget } from '../arguments/target.js';
import { CliError, EXIT } from '../cli-error.js';
import { withinGrace } from './deadline.js';

type Send = Parameters<StreamableHTTPClientTransport['send']>;

/** The official transport, for a process that is about to end and cannot wait for ever. */
export class HttpTransport extends StreamableHTTPClientTransport {
  private readonly nonRequests: Promise<void>[] = [];
  /** Whether there is a login, or a reply has said where to get one. */
  hasOAuth: boolean;

  constructor({ url, headers }: HttpTarget, authProvider: AuthProvider | undefined) {
    super(url, {
      requestInit: { headers },
      authProvider,
      // The client's error for a 401 does not have the reply's headers.
      fetch: async (...request) => {
        const response = await fetch(...request);
        if (response.status === 401) {
          this.hasOAuth ||= !!extractWWWAuthenticateParams(response).resourceMetadataUrl;
        }
        return response;
      },
    });
    this.hasOAuth = authProvider !== undefined;
  }

  override send(message: Send[0], options?: Send[1]): Promise<void> {
    if (Array.isArray(message) || !isJSONRPCRequest(message)) {
      const sent = super.send(message, options);
      this.nonRequests.push(sent);
      return sent;
    }
    // The client would wait out the timeout on a broken stream. It ignores this after a real reply.
    const onRequestStreamEnd = (): void => {
      const data = new CliError(EXIT.connection, 'The connection closed before the reply came.');
      const error = { code: -32000, message: data.message, data };
      this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    };
    return super.send(message, { onRequestStreamEnd, ...options });
  }

  /** Closing aborts every request, so a cancellation must get out first. */
  override async close(): Promise<void> {
    await withinGrace(Promise.allSettled(this.nonRequests).then(() => this.terminateSession()));
    await super.close();
  }
}
