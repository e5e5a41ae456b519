import type { ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';
import {
  describeLimit,
  holderOf,
  invalidRequest,
  Lease,
  SMALL_BYTES,
  type McpPlatformRequest,
  type Services,
} from '../../protocol/index.js';
import { isClosed, onResponseEnd } from './response-end.js';

/** Who sends a body, and whose budget it is taken from. */
export interface Sender {
  readonly request: McpPlatformRequest;
  readonly response: ServerResponse;
  readonly services: Services;
}

const awaitingEndpoint = new WeakMap<Buffer, Upload>();

/** Counts a large body from its first bytes until it is parsed. No gate has run, so an address holds it. */
export class Upload {
  private lease: Lease | undefined;
  private stall: NodeJS.Timeout | undefined;
  private claimed = false;

  /**
   * @param source It is destroyed with the refusal if its bytes have no room, or stop coming.
   * @param bytes What reading it takes before the first of them.
   */
  constructor(
    private readonly source: Readable,
    private readonly sender: Sender,
    private bytes: number,
  ) {
    source.on('data', (chunk: Buffer) => this.add(chunk.length));
    // Its reader may have left by the time that it is destroyed.
    source.on('error', () => undefined);
    onResponseEnd(sender.response, () => {
      if (!source.destroyed) source.destroy(new Error('The client has left'));
      if (!this.claimed) this.lease?.release();
    });
    this.add(0);
  }

  /** The lease of a body that has reached the endpoint, which must release it. */
  static claim(body: Buffer): Lease | undefined {
    const upload = body.length > SMALL_BYTES ? awaitingEndpoint.get(body) : undefined;
    if (!upload) return undefined;
    awaitingEndpoint.delete(body);
    upload.claimed = true;
    return upload.lease;
  }

  /** @param body Absent if it was refused. */
  end(body?: Buffer): void {
    clearTimeout(this.stall);
    // The app's middleware may yet answer by itself, and then the response's end releases it.
    const waits = body && body.length > SMALL_BYTES && !isClosed(this.sender.response);
    if (waits) awaitingEndpoint.set(body, this);
    else this.lease?.release();
  }

  private add(bytes: number): void {
    const { source, sender } = this;
    this.bytes += bytes;
    if (this.bytes <= SMALL_BYTES || source.destroyed) return;
    const { budget, limits } = sender.services;
    this.lease ??= new Lease(budget.uploadBytes, holderOf(sender.request), 0);
    this.stall ??= setTimeout(() => {
      const limit = describeLimit(limits, 'stallMs');
      source.destroy(invalidRequest(`The body has paused for longer than ${limit}`, 408));
    }, limits.stallMs).unref();
    this.stall.refresh();
    const refusal = this.lease.growTo(this.bytes);
    if (refusal) source.destroy(refusal);
  }
}
