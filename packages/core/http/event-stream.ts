import type { ServerResponse } from 'node:http';
import { describeLimit, McpErrorCode, Refusal, type McpLimits } from '../../protocol/index.js';

/** The SSE responses that one app has open. */
export class EventStreams {
  /** Set at shutdown, when a connection must not be kept for another request. */
  draining = false;
  private readonly open = new Set<ServerResponse>();

  constructor(readonly limits: McpLimits) {}

  get full(): boolean {
    return this.open.size >= this.limits.streams;
  }

  refusal(): Refusal {
    const message = `More streams are open than ${describeLimit(this.limits, 'streams')}`;
    return new Refusal(503, McpErrorCode.InternalError, message);
  }

  start(response: ServerResponse): void {
    this.open.add(response);
    response.once('close', () => this.open.delete(response));
    response.writeHead(200, {
      'Content-Type': 'text/event-stream',
      // `no-transform` keeps compression middleware from holding events back.
      'Cache-Control': 'no-store, no-transform',
      'X-Accel-Buffering': 'no',
    });
    // An interceptor that sets a header after the method would otherwise throw, and lose the result.
    response.setHeader = (): ServerResponse => response;
  }

  /** Drops a client that has left too much unread, rather than queue more for it. */
  write(response: ServerResponse, text: string): void {
    if (response.destroyed || response.writableEnded) return;
    if (response.writableLength > this.limits.queuedBytes) response.destroy();
    else response.write(text);
  }

  /** Cuts off those whose clients have not read them to the end. */
  destroyAll(): void {
    for (const response of this.open) response.destroy();
  }
}

export function eventOf(json: string): string {
  return `event: message\ndata: ${json}\n\n`;
}

export const KEEP_ALIVE = ': keep-alive\n\n';
