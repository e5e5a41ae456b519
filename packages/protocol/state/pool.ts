import { McpErrorCode, Refusal } from '../wire/errors.js';
import { describeLimit, type McpLimits } from '../wire/limits.js';

/** `total` if the limit itself is reached, and `share` if the caller holds too much of it. */
export type McpBudgetRefusalCause = 'total' | 'share';

/**
 * A caller may hold four times what is left. So one who is alone gets four fifths, no share binds
 * before that, and it binds first for the caller who holds the most.
 */
const TIMES_WHAT_IS_LEFT = 4;
/** A caller who holds less than this part of the limit is not the one who has filled it. */
const MODEST = 1 / 64;
/** Below this part of the limit, it is not worth asking who the caller is. */
const QUIET = 1 / 16;
/** Nobody knows when a call or a stream will end. */
const RETRY_AFTER_MS = 1000;

/** What fewer bytes cost is bounded by the number of requests and connections. */
export const SMALL_BYTES = 16 * 1024;

/** The refusal of what a replica has no room for. */
export class OverBudget extends Refusal {
  constructor(
    cause: McpBudgetRefusalCause,
    limit: string,
    readonly retryAfterMs: number,
  ) {
    const reason = cause === 'total' ? 'The server has reached' : 'The caller holds its share of';
    const message = `${reason} ${limit}. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
    super(cause === 'total' ? 503 : 429, McpErrorCode.InternalError, message, { retryAfterMs });
  }
}

/** How much of one limit is taken, in all and by each caller. */
export class Pool {
  used = 0;
  readonly limit: number;
  private readonly shares = new Map<string, number>();

  /** @param alwaysFits An amount that is refused only for the caller's share. */
  constructor(
    readonly name: keyof McpLimits,
    private readonly limits: Required<McpLimits>,
    private readonly onRefusal: (name: string, cause: McpBudgetRefusalCause) => void,
    private readonly alwaysFits: number = 0,
  ) {
    this.limit = limits[name];
  }

  isQuietWith(amount: number): boolean {
    return this.used + amount <= this.limit * QUIET;
  }

  isModest(caller: string | undefined, without = 0): boolean {
    return this.heldBy(caller) - without <= this.limit * MODEST;
  }

  /**
   * Why there is no room, if there is none. What is alone in the pool always fits, so that no other
   * limit is lowered by this one.
   *
   * @param replaced The part of what the caller holds that the amount takes the place of.
   */
  obstacle(
    caller: string | undefined,
    amount: number,
    replaced = 0,
  ): McpBudgetRefusalCause | undefined {
    if (this.used === replaced) return undefined;
    const left = this.limit - (this.used - replaced + amount);
    if (left < 0 && amount > this.alwaysFits) return 'total';
    return this.isOverShare(caller, left, replaced) ? 'share' : undefined;
  }

  isOverShare(caller: string | undefined, left: number, without = 0): boolean {
    const held = this.heldBy(caller) - without;
    return held > left * TIMES_WHAT_IS_LEFT && !this.isModest(caller, without);
  }

  /** Throws the refusal if there is no room. With no caller, it is in nobody's share. */
  take(caller: string | undefined, amount: number): Lease {
    const cause = this.obstacle(caller, amount);
    if (cause) throw this.refusal(cause);
    return new Lease(this, caller, amount);
  }

  /** Also counts it. */
  refusal(cause: McpBudgetRefusalCause, retryAfterMs: number = RETRY_AFTER_MS): OverBudget {
    this.onRefusal(this.name, cause);
    return new OverBudget(cause, describeLimit(this.limits, this.name), retryAfterMs);
  }

  /** For leases alone. */
  add(caller: string | undefined, amount: number): void {
    this.used += amount;
    if (caller === undefined) return;
    const held = this.heldBy(caller) + amount;
    if (held > 0) this.shares.set(caller, held);
    else this.shares.delete(caller);
  }

  private heldBy(caller: string | undefined): number {
    return caller === undefined ? 0 : (this.shares.get(caller) ?? 0);
  }
}

/** A part of a pool that one caller holds. Making one checks nothing. */
export class Lease {
  constructor(
    readonly pool: Pool,
    public caller: string | undefined,
    public amount: number,
  ) {
    pool.add(caller, amount);
  }

  /** Gives the refusal, and stays as it is, if there is no room. */
  growTo(amount: number): OverBudget | undefined {
    const cause = this.pool.obstacle(this.caller, amount, this.amount);
    if (cause) return this.pool.refusal(cause);
    this.resize(amount);
    return undefined;
  }

  resize(amount: number): void {
    this.pool.add(this.caller, amount - this.amount);
    this.amount = amount;
  }

  /** Gives the refusal, and stays as it is, if that caller holds their share. */
  moveTo(caller: string): OverBudget | undefined {
    const { pool, amount } = this;
    const own = caller === this.caller ? amount : 0;
    if (pool.isOverShare(caller, pool.limit - pool.used, own)) return pool.refusal('share');
    pool.add(this.caller, -amount);
    pool.add((this.caller = caller), amount);
    return undefined;
  }

  /** Does nothing a second time. */
  release(): void {
    this.resize(0);
  }
}
