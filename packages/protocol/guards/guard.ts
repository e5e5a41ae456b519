import type { Awaitable } from '../awaitable.js';
import type { McpContext } from '../context/context.js';

/** What other modules may learn of a denial. None of it is sent to the client. */
export interface GuardDenialDetails {
  /** The caller has not proved who they are. The HTTP status becomes 401. */
  readonly unauthenticated?: boolean;
  /** Every scope that the handler needs, for an `insufficient_scope` challenge. */
  readonly requiredScopes?: readonly string[];
  readonly [detail: string]: unknown;
}

/** A guard's "no". A caller reads the reason on a call, never in a list. */
export interface GuardDenial {
  readonly allowed: false;
  readonly reason: string;
  readonly details?: GuardDenialDetails;
}

/** What a guard answers: `allow()` or `deny(reason)`. */
export type GuardDecision = { readonly allowed: true } | GuardDenial;

/** Decides both whether a caller sees a handler and whether they may call it. */
export interface McpGuard {
  /** How logs and the inventory call it. Default: the name of its class. */
  readonly name?: string;
  check(ctx: McpContext): Awaitable<GuardDecision>;
}

const ALLOWED: GuardDecision = Object.freeze({ allowed: true });

/** Lets the caller on to the next guard. */
export function allow(): GuardDecision {
  return ALLOWED;
}

/** Hides the handler from this caller, and answers their call with `Forbidden: <reason>`. */
export function deny(reason: string, details?: GuardDenialDetails): GuardDenial {
  return { allowed: false, reason, details };
}

/** What logs and the inventory call a guard: its `name`, or else that of its class. */
export function nameOfGuard(guard: McpGuard): string {
  const className = (guard.constructor as { name: string } | undefined)?.name;
  return guard.name ?? (className && className !== 'Object' ? className : 'anonymous guard');
}
