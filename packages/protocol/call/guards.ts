import { andThen, type Awaitable } from '../wire/awaitable.js';
import type { KnownError } from '../wire/error-policy.js';
import {
  McpForbiddenError,
  McpMaskedError,
  McpToolError,
  TooManyRequestsError,
  type GuardDenial,
  type GuardDenialDetails,
} from '../wire/errors.js';
import type { CallContext } from './call-context.js';
import { denialFor } from './caller.js';
import type { McpContext } from './context.js';

/** What a guard answers: `allow()` or `deny(reason)`. */
export type GuardDecision = { readonly allowed: true } | GuardDenial;

/** Decides both whether a caller sees a handler and whether they may call it. */
export interface McpGuard {
  /** How logs and the inventory call it. Default: the name of its class. */
  readonly name?: string;
  /** It keeps no one out, as a rate limit does not, so the boot log and the inventory leave it out. */
  readonly unlisted?: boolean;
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

/** RFC 6749's alphabet. A space would hide two scopes in one, and a quote would break a challenge. */
const SCOPE = /^[\x21\x23-\x5b\x5d-\x7e]+$/;

/**
 * Allows a caller who has every one of the scopes.
 *
 * @param all What a challenge names: every scope that the handler needs, as a client asks for them at once.
 */
export function scopeGuard(scopes: readonly string[], all: readonly string[] = scopes): McpGuard {
  const illegal = all.find((scope) => !SCOPE.test(scope));
  if (illegal !== undefined) {
    throw new Error(`"${illegal}" is not a scope. Give each as an argument of its own`);
  }
  const details = { requiredScopes: [...new Set(all)] };
  const guard: McpGuard & { [SCOPES]: readonly string[] } = {
    [SCOPES]: scopes,
    name: `RequiresScope(${scopes.join(', ')})`,
    check: ({ principal }) => {
      // A `principal` option may pass on a claim that is a string, whose `includes` matches any part.
      const held: readonly string[] = Array.isArray(principal?.scopes) ? principal.scopes : [];
      if (scopes.every((scope) => held.includes(scope))) return allow();
      const missing = scopes.filter((scope) => !held.includes(scope));
      return deny(`missing scope${missing.length > 1 ? 's' : ''} ${missing.join(', ')}`, details);
    },
  };
  return guard;
}

const SCOPES = Symbol('scopes');

/** The scopes that the guards made by `scopeGuard` require. */
export function scopesOf(guards: readonly McpGuard[]): string[] {
  return [...new Set(guards.flatMap((guard) => (guard as { [SCOPES]?: string[] })[SCOPES] ?? []))];
}

/** What logs and the inventory call a guard: its `name`, or else that of its class. */
export function nameOfGuard(guard: McpGuard): string {
  const className = (guard.constructor as { name: string } | undefined)?.name;
  return guard.name ?? (className && className !== 'Object' ? className : 'anonymous guard');
}

/** A denial, with the guard that gave it. */
export interface Denied {
  readonly denial: GuardDenial;
  readonly guard: McpGuard;
}

/**
 * Runs guards in order up to the first denial. Anything but a plain "allow" denies. It makes no
 * promise unless a guard does, as a list checks every handler.
 */
export function firstDenial(
  guards: readonly McpGuard[],
  context: CallContext,
): Awaitable<Denied | undefined> {
  const scope = context.afterGuard;
  for (let index = 0; index < guards.length; index++) {
    const guard = guards[index] as McpGuard;
    const outcome = checkOne(guard, context);
    if (outcome instanceof Promise) {
      return outcome.then((denial) =>
        denial ? deniedBy(guard, denial, context) : checkRest(guards.slice(index + 1), context),
      );
    }
    if (outcome) return deniedBy(guard, outcome, context);
    // A shared verdict comes at once, with the async context that its guard has left.
    if (context.afterGuard !== scope && index + 1 < guards.length)
      return checkRest(guards.slice(index + 1), context);
  }
  return undefined;
}

function deniedBy(guard: McpGuard, denial: GuardDenial, context: CallContext): Denied {
  if (!denial.details?.unauthenticated) return { denial, guard };
  return { denial: denialFor(context.incoming.request, denial, sourceOf(guard, context)), guard };
}

function sourceOf(guard: McpGuard, { handler }: CallContext): string {
  return `Guard ${nameOfGuard(guard)} of ${handler.source}`;
}

function checkRest(
  guards: readonly McpGuard[],
  context: CallContext,
): Awaitable<Denied | undefined> {
  if (!context.afterGuard || guards.length === 0) return firstDenial(guards, context);
  return context.afterGuard.runInAsyncScope(() => context.firstDenial(guards));
}

function checkOne(guard: McpGuard, context: CallContext): Awaitable<GuardDenial | undefined> {
  try {
    const answer = guard.check(context);
    if (isDecision(answer)) return denialIn(answer);
    return Promise.resolve(answer)
      .then(denialIn)
      .catch((thrown) => failure(guard, context, thrown));
  } catch (thrown) {
    return failure(guard, context, thrown);
  }
}

function isDecision(answer: unknown): answer is GuardDecision {
  return typeof (answer as Partial<GuardDecision> | undefined)?.allowed === 'boolean';
}

function denialIn(answer: unknown): GuardDenial | undefined {
  if (!isDecision(answer)) throw new TypeError('A guard must return allow() or deny(reason)');
  return answer.allowed ? undefined : answer;
}

function failure(guard: McpGuard, context: CallContext, thrown: unknown): Awaitable<GuardDenial> {
  return andThen(context.classify(thrown, sourceOf(guard, context)), (error) =>
    denialOf(error, context),
  );
}

function denialOf(error: KnownError, { incoming }: CallContext): GuardDenial {
  if (error instanceof McpForbiddenError) return error.denial;
  if (error instanceof TooManyRequestsError) {
    // A throttler says how long in a header of the response.
    const response = incoming.exchange.response as
      { getHeader?(name: string): unknown } | undefined;
    const seconds = Number(response?.getHeader?.('retry-after') ?? NaN);
    return deny(error.message, {
      tooManyRequests: true,
      ...(seconds >= 0 && { retryAfterMs: seconds * 1000 }),
    });
  }
  if (error instanceof McpToolError) return deny(error.message);
  const errorId = error instanceof McpMaskedError ? ` (error id ${error.errorId})` : '';
  return deny(`the access check failed${errorId}`);
}
