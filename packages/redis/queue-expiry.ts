import type { Queue } from 'bullmq';
import type { Connections } from './connections.js';

/** Longer than any task may live. */
export const QUEUE_TTL_MS = 30 * 24 * 60 * 60_000;

const QUEUE_KEYS = [
  'active',
  'completed',
  'delayed',
  'events',
  'failed',
  'id',
  'marker',
  'meta',
  'stalled',
  'wait',
];
const SOON_MS = 100;
const INTERVAL_MS = 60_000;

/** BullMQ's keys never expire. This keeps a deadline on them, so that a retired queue goes away. */
export class QueueExpiry {
  private readonly regular: NodeJS.Timeout;
  private pending: NodeJS.Timeout | undefined;

  constructor(
    private readonly queue: Queue,
    private readonly connections: Connections,
  ) {
    this.regular = setInterval(() => this.renewSoon(), INTERVAL_MS).unref();
    this.renewSoon();
  }

  /** For after any change: Redis drops an empty list, and the next one has no deadline. */
  renewSoon(): void {
    this.pending ??= setTimeout(() => void this.renew(), SOON_MS).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.regular);
    await this.renew();
  }

  private async renew(): Promise<void> {
    clearTimeout(this.pending);
    this.pending = undefined;
    const commands = QUEUE_KEYS.map((name) => ['pexpire', this.queue.toKey(name), QUEUE_TTL_MS]);
    await this.connections.run((redis) => redis.pipeline(commands).exec()).catch(() => undefined);
  }
}
