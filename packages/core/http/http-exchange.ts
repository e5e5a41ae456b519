import type { IncomingMessage, ServerResponse } from 'node:http';
import Negotiator from 'negotiator';
import type { Exchange, McpPlatformRequest } from '../../protocol/index.js';
import type { RequestBody } from './request-body.js';

const JSON_TYPE = 'application/json';
const SSE_TYPE = 'text/event-stream';

/** One HTTP request, as Express and Fastify each hand it over. */
export interface PlatformCall {
  readonly request: McpPlatformRequest;
  readonly response: unknown;
  readonly rawRequest: IncomingMessage;
  readonly rawResponse: ServerResponse;
  /** Absent on any method but POST. */
  readonly body: RequestBody | undefined;
  /** Called just before the reply is written to the raw response. */
  readonly takeOver?: () => void;
}

/** Writes the reply to one HTTP request. */
export class HttpExchange implements Exchange {
  readonly transport = 'http';
  readonly request: McpPlatformRequest;
  readonly response: unknown;
  status = 200;

  constructor(private readonly call: PlatformCall) {
    this.request = call.request;
    this.response = call.response;
  }

  setHeader(name: string, value: string): void {
    if (!this.call.rawResponse.headersSent) this.call.rawResponse.setHeader(name, value);
  }

  /** Ends the exchange with a JSON-RPC reply, or with 202 if none is due. */
  finish(reply: string | undefined): void {
    const { rawResponse: response, takeOver } = this.call;
    // A guard or an interceptor may have answered by itself.
    if (response.headersSent) return;
    takeOver?.();
    if (reply === undefined) {
      response.writeHead(202).end();
    } else if (this.status === 200 && this.acceptsOnlyEvents()) {
      response.writeHead(200, {
        'Content-Type': SSE_TYPE,
        'Cache-Control': 'no-store',
        'X-Accel-Buffering': 'no',
      });
      response.end(`event: message\ndata: ${reply}\n\n`);
    } else {
      response.statusCode = this.status;
      response.setHeader('Content-Type', JSON_TYPE).end(reply);
    }
  }

  private acceptsOnlyEvents(): boolean {
    const accepted = new Negotiator(this.call.rawRequest).mediaTypes([JSON_TYPE, SSE_TYPE]);
    return accepted.length === 1 && accepted[0] === SSE_TYPE;
  }
}
