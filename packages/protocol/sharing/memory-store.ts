import { McpUnavailableError } from '../errors/errors.js';
import { McpStore } from './store.js';

interface Entry {
  readonly value: string;
  readonly expiresAt: number;
}

const SWEEP_INTERVAL_MS = 1000;

/** The store of one process, bounded in size. */
export class MemoryStore extends McpStore {
  /** When full, the oldest goes. */
  private readonly values = new Map<string, Entry>();
  /** What `setIfAbsent` wrote. Dropping one early would let a thing happen twice, so none is. */
  private readonly claims = new Map<string, Entry>();
  private sweptAt = 0;

  constructor(private readonly capacity: number = 50_000) {
    super();
  }

  get(key: string): Promise<string | undefined> {
    return Promise.resolve(this.live(key)?.value);
  }

  set(key: string, value: string, ttlMs: number): Promise<void> {
    this.remove(key);
    if (this.values.size >= this.capacity)
      this.values.delete(this.values.keys().next().value ?? '');
    this.values.set(key, { value, expiresAt: Date.now() + ttlMs });
    return Promise.resolve();
  }

  setIfAbsent(key: string, value: string, ttlMs: number): Promise<boolean> {
    if (this.live(key)) return Promise.resolve(false);
    this.remove(key);
    this.sweepClaims();
    if (this.claims.size >= this.capacity) {
      return Promise.reject(
        new McpUnavailableError("The server's store is full. Try again later."),
      );
    }
    this.claims.set(key, { value, expiresAt: Date.now() + ttlMs });
    return Promise.resolve(true);
  }

  delete(key: string): Promise<void> {
    this.remove(key);
    return Promise.resolve();
  }

  private live(key: string): Entry | undefined {
    const entry = this.claims.get(key) ?? this.values.get(key);
    return entry && Date.now() < entry.expiresAt ? entry : undefined;
  }

  private remove(key: string): void {
    this.values.delete(key);
    this.claims.delete(key);
  }

  private sweepClaims(): void {
    const now = Date.now();
    if (now - this.sweptAt < SWEEP_INTERVAL_MS) return;
    this.sweptAt = now;
    for (const [key, { expiresAt }] of this.claims) if (expiresAt <= now) this.claims.delete(key);
  }
}
