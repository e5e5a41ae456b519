import { normalizeUri } from '../../../uri-templates/index.js';
import type { McpHandlerKind } from '../../call/handler.js';
import type { Services } from '../../call/request.js';
import { SESSION_TTL_MS } from '../../state/budget.js';
import { digestOf } from '../../state/sealing.js';
import { invalidParams } from '../../wire/errors.js';
import { describeLimit } from '../../wire/limits.js';

/** What the store holds for one session and one URI. */
interface Subscription {
  readonly format: 1;
  readonly uri: string;
  readonly kind: McpHandlerKind;
  readonly key: string;
  /** A digest of the subscriber's identity. The stream must belong to the same user. */
  readonly caller: string;
}

/** About what Redis takes for the key of a subscription. */
const KEY_BYTES = 256;
/** And for its mark and its session's count, which outlast it. */
const REMAINING_BYTES = 384;

/** The subscriptions of 2025 sessions, kept where every replica finds them. */
export class SubscriptionStore {
  /** The last change of each session that has one under way. */
  private readonly changes = new Map<string, Promise<void>>();
  /** For each change, whether any session has subscribed to its URI. */
  private readonly wanted = new WeakMap<object, Promise<string | undefined>>();

  constructor(private readonly services: Services) {
    const { relay, budget } = services;
    relay.on('unsubscribed', ({ key }) => budget.storedBytes.shrink(key, REMAINING_BYTES));
  }

  /** @param holder Whose share of the budget it takes. */
  add(sessionId: string, subscription: Subscription, holder: string): Promise<void> {
    const { store, limits, budget } = this.services;
    const uri = normalizeUri(subscription.uri);
    const key = keyOf(sessionId, uri);
    return this.inTurn(sessionId, async () => {
      const [known, count] = await Promise.all([store.get(key), this.countOf(sessionId)]);
      if (known === undefined && count >= limits.subscriptions) {
        const limit = describeLimit(limits, 'subscriptions');
        throw invalidParams(`The session would have more subscriptions than ${limit}`);
      }
      const text = JSON.stringify(subscription);
      const bytes = Buffer.byteLength(text) + KEY_BYTES + REMAINING_BYTES;
      await budget.storedBytes.write(key, holder, bytes, {
        set: () => store.set(key, text, SESSION_TTL_MS),
        isStored: async () => (await store.get(key)) === text,
        drop: this.dropper(sessionId, key),
      });
      if (known === undefined) await this.setCount(sessionId, count + 1);
      // Written last, so that it outlives every subscription to the URI.
      await store.set(markOf(uri), 'yes', SESSION_TTL_MS);
    });
  }

  remove(sessionId: string, uri: string): Promise<void> {
    return this.removeKey(sessionId, keyOf(sessionId, normalizeUri(uri)));
  }

  /** @param notification The same object for all sessions, so that a URI that none wants costs one read. */
  async find(
    sessionId: string,
    normalizedUri: string,
    change: object,
  ): Promise<Subscription | undefined> {
    const { store } = this.services;
    if (!this.wanted.has(change)) this.wanted.set(change, store.get(markOf(normalizedUri)));
    if ((await this.wanted.get(change)) === undefined) return undefined;
    const stored = await store.get(keyOf(sessionId, normalizedUri));
    return stored === undefined ? undefined : (JSON.parse(stored) as Subscription);
  }

  private removeKey(sessionId: string, key: string): Promise<void> {
    const { store, relay } = this.services;
    return this.inTurn(sessionId, async () => {
      const [known, count] = await Promise.all([store.get(key), this.countOf(sessionId)]);
      if (known === undefined) return;
      await store.delete(key);
      await this.setCount(sessionId, Math.max(0, count - 1));
      // If it is lost, the subscription only counts for longer.
      await relay.send('unsubscribed', { key }).catch(() => undefined);
    });
  }

  /** A method of its own, so that the closure does not keep the URI. */
  private dropper(sessionId: string, key: string): () => void {
    return () => void this.removeKey(sessionId, key).catch(() => undefined);
  }

  /**
   * A store cannot count atomically, so a session's changes take turns. Two that reach different
   * replicas at the same moment may still count as one.
   */
  private async inTurn(sessionId: string, change: () => Promise<void>): Promise<void> {
    const turn = this.changes.get(sessionId)?.then(change, change) ?? change();
    this.changes.set(sessionId, turn);
    try {
      await turn;
    } finally {
      if (this.changes.get(sessionId) === turn) this.changes.delete(sessionId);
    }
  }

  private async countOf(sessionId: string): Promise<number> {
    return Number((await this.services.store.get(`subscription-count:${sessionId}`)) ?? 0);
  }

  private setCount(sessionId: string, count: number): Promise<void> {
    return this.services.store.set(`subscription-count:${sessionId}`, `${count}`, SESSION_TTL_MS);
  }
}

function markOf(normalizedUri: string): string {
  return `subscribed:${digestOf(normalizedUri)}`;
}

function keyOf(sessionId: string, normalizedUri: string): string {
  return `subscription:${sessionId}:${digestOf(normalizedUri)}`;
}
