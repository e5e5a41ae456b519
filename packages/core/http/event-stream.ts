import type { ServerResponse } from 'node:http';
import {
  holderSoFar,
  Lease,
  SMALL_BYTES,
  type Exchange,
  type McpLimits,
  type McpPlatformRequest,
  type McpBudgetRefusalCause,
  type Services,
} from '../../protocol/index.js';
import { isClosed, onResponseEnd } from './response-end.js';

/** The SSE responses that one app has open, and the bytes that wait for their readers. */
export class EventStreams {
  /** Set at shutdown, when a connection must not be kept for another request. */
  draining = false;
  readonly limits: McpLimits;
  /** Each with what it has queued. */
  private readonly open = new Map<ServerResponse, Lease>();

  constructor(private readonly services: Services) {
    this.limits = services.limits;
  }

  hasRoomFor(request: McpPlatformRequest): boolean {
    return !this.services.budget.streams.obstacle(holderSoFar(request, this.services), 1);
  }

  /** Throws the refusal if there is none. */
  checkRoomFor(request: McpPlatformRequest): void {
    this.services.budget.streams.take(holderSoFar(request, this.services), 1).release();
  }

  start(response: ServerResponse, request: McpPlatformRequest): void {
    const { streams, heldBytes } = this.services.budget;
    const caller = holderSoFar(request, this.services);
    const place = new Lease(streams, caller, 1);
    const queued = new Lease(heldBytes, caller, 0);
    this.open.set(response, queued);
    response.on('drain', () => queued.release());
    onResponseEnd(response, () => {
      this.open.delete(response);
      place.release();
      queued.release();
    });
    response.writeHead(200, {
      'Content-Type': 'text/event-stream',
      // `no-transform` keeps compression middleware from holding events back.
      'Cache-Control': 'no-store, no-transform',
      'X-Accel-Buffering': 'no',
    });
    // An interceptor that sets a header after the method would otherwise throw, and lose the result.
    response.setHeader = (): ServerResponse => response;
  }

  /** Why what can be left out should be, before the client has to be dropped. */
  backlogOf(response: ServerResponse): Exchange['backlog'] {
    if (this.obstacleTo(response) !== undefined) return 'budget';
    return response.writableLength > this.limits.queuedBytes / 2 ? 'queue' : undefined;
  }

  /**
   * Drops a client that has left too much unread, rather than queue more for it.
   *
   * @param isReply The budget never costs a call its result.
   */
  write(response: ServerResponse, text: string, isReply: boolean): void {
    const queued = this.open.get(response);
    if (!queued || isClosed(response) || response.writableEnded) return;
    const cause = isReply ? undefined : this.obstacleTo(response);
    if (cause) this.services.budget.onRefusal(queued.pool.name, cause);
    if (cause || response.writableLength > this.limits.queuedBytes) {
      response.destroy();
      return;
    }
    response.write(text);
    queued.resize(response.writableLength > SMALL_BYTES ? response.writableLength : 0);
  }

  /** Counts a reply that is not a stream, until its client has read it. */
  countUnread(response: ServerResponse, request: McpPlatformRequest, bytes: number): void {
    if (bytes <= SMALL_BYTES || isClosed(response)) return;
    const caller = holderSoFar(request, this.services);
    const lease = new Lease(this.services.budget.heldBytes, caller, bytes);
    onResponseEnd(response, () => lease.release());
  }

  /** Cuts off those whose clients have not read them to the end. */
  destroyAll(): void {
    for (const response of this.open.keys()) response.destroy();
  }

  /** Only a caller who holds much besides is held to the budget here. */
  private obstacleTo(response: ServerResponse): McpBudgetRefusalCause | undefined {
    const unread = response.writableLength;
    const queued = unread > SMALL_BYTES ? this.open.get(response) : undefined;
    if (!queued || queued.pool.isModest(queued.caller, queued.amount)) return undefined;
    return queued.pool.obstacle(queued.caller, unread, queued.amount);
  }
}

export function eventOf(json: string): string {
  return `event: message\ndata: ${json}\n\n`;
}

export const KEEP_ALIVE = ': keep-alive\n\n';
