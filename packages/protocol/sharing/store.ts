/**
 * Expiring text under keys, shared by all replicas. It is in memory unless a module provides this
 * class. A method that cannot reach its backend must reject rather than wait.
 */
export abstract class McpStore {
  /** True if other processes use it too. The boot then fails without `secrets`, which they must share. */
  declare readonly spansProcesses?: boolean;

  abstract get(key: string): Promise<string | undefined>;
  abstract set(key: string, value: string, ttlMs: number): Promise<void>;
  /** Atomic: of all who race for one key, exactly one gets `true`. */
  abstract setIfAbsent(key: string, value: string, ttlMs: number): Promise<boolean>;
  abstract delete(key: string): Promise<void>;
}
