import { Lease, type Pool } from './pool.js';

interface Entry {
  readonly key: string;
  readonly caller: string;
  readonly lease: Lease;
  readonly writtenAt: number;
  /** Takes the record out of the store. */
  readonly drop: (() => void) | undefined;
}

interface StoredRecord {
  readonly set: () => Promise<void>;
  /** Whether the store has what `set` writes. */
  readonly isStored: () => Promise<boolean>;
  readonly drop: () => void;
}

/**
 * Counts the records that this replica has put in the store, whichever store that is. They all live
 * equally long, so the order of writing is that of expiry, and no timer is needed.
 */
export class Ledger {
  private readonly entries = new Map<string, Entry>();
  private readonly byCaller = new Map<string, Set<Entry>>();

  /** @param keptMs The age from which a record gives way to a new one that has no room. */
  constructor(
    readonly pool: Pool,
    private readonly ttlMs: number,
    private readonly keptMs: number = ttlMs,
  ) {}

  has(key: string): boolean {
    return this.entries.has(key);
  }

  /** To be called before the record is written. Throws the refusal if it has no room. */
  add(key: string, caller: string, amount: number, drop?: () => void): void {
    this.sweep();
    // To write a record again takes no more room.
    const before = this.entries.get(key)?.lease.amount ?? 0;
    if (amount > before) {
      // The old record's room is the new one's, but after a refusal the store still has it.
      this.shrink(key, 0);
      try {
        this.makeRoom(key, caller, amount);
      } finally {
        this.shrink(key, before);
      }
    }
    this.remove(key);
    const lease = new Lease(this.pool, caller, amount);
    const entry: Entry = { key, caller, lease, writtenAt: Date.now(), drop };
    this.entries.set(key, entry);
    this.byCaller.set(caller, (this.byCaller.get(caller) ?? new Set<Entry>()).add(entry));
  }

  /**
   * As `add`, around the write. One that fails may still have landed, so it counts until the store
   * says otherwise. To drop it could delete what another replica has stored under the key.
   */
  async write(key: string, caller: string, amount: number, record: StoredRecord): Promise<void> {
    const before = this.entries.get(key)?.lease.amount;
    this.add(key, caller, amount, record.drop);
    const entry = this.entries.get(key);
    try {
      await record.set();
    } catch (error) {
      const isLatest = (): boolean => this.entries.get(key) === entry;
      if (isLatest()) this.shrink(key, Math.max(amount, before ?? 0));
      const settle = (isStored: boolean): void => {
        if (isStored || !isLatest()) return;
        if (before === undefined) this.remove(key);
        else this.shrink(key, before);
      };
      // Not awaited, as a silent store would keep the caller for a second timeout.
      record.isStored().then(settle, () => undefined);
      throw error;
    }
  }

  /** For a record of which only a part is left. */
  shrink(key: string, amount: number): void {
    this.entries.get(key)?.lease.resize(amount);
  }

  remove(key: string): void {
    const entry = this.entries.get(key);
    if (!entry) return;
    entry.lease.release();
    this.entries.delete(key);
    const own = this.byCaller.get(entry.caller);
    own?.delete(entry);
    if (own?.size === 0) this.byCaller.delete(entry.caller);
  }

  /** Stops counting what has expired. */
  sweep(): void {
    const expired = Date.now() - this.ttlMs;
    for (const { key, writtenAt } of this.entries.values()) {
      if (writtenAt > expired) return;
      this.remove(key);
    }
  }

  private makeRoom(key: string, caller: string, amount: number): void {
    const { pool } = this;
    for (let cause = pool.obstacle(caller, amount); cause; cause = pool.obstacle(caller, amount)) {
      // A caller who holds much pushes out no record but their own.
      const [first, second] =
        (pool.isModest(caller) ? this.entries : this.byCaller.get(caller))?.values() ?? [];
      // Its own is about to be written over, and a drop would come after that.
      const oldest = first?.key === key ? second : first;
      const waitMs = (oldest?.writtenAt ?? Date.now()) + this.keptMs - Date.now();
      if (!oldest || waitMs > 0) throw pool.refusal(cause, waitMs);
      this.remove(oldest.key);
      oldest.drop?.();
    }
  }
}
