import { EventEmitter, once } from 'node:events';
import { Inject } from '@nestjs/common';
import {
  allow,
  checkOptionNames,
  deny,
  identityOf,
  McpCustomizer,
  McpErrorCode,
  McpForbiddenError,
  McpProtocolError,
  McpRequestInterceptor,
  text,
  type GuardDecision,
  type McpCall,
  type McpContext,
  type McpGuard,
  type McpCustomizableHandler,
  type McpRequest,
  type McpResult,
} from '../core/index.js';
import { McpBudget, McpRequestLog, requestOf } from '../extend/index.js';
import { Counts } from './counts.js';
import {
  checkRate,
  RATE_LIMIT_SETTINGS,
  type McpRate,
  type McpRateLimitOptions,
} from './options.js';
import { RATE } from './rate-limit.decorator.js';

const COUNTED = new Set(['tools/call', 'prompts/get', 'resources/read', 'completion/complete']);
/** No one knows when a running call will end. */
const CONCURRENCY_WAIT_MS = 1000;
const REFUSED = { name: 'rateLimit', cause: 'share' } as const;

/** Counts a call after its guards, and gives a refusal its form. */
@McpCustomizer()
@McpRequestInterceptor()
export class RateLimiter implements McpCustomizer, McpRequestInterceptor {
  private readonly running = new Map<string, number>();
  /** Names a caller whenever one of their calls has ended. */
  private readonly freed = new EventEmitter().setMaxListeners(0);
  /** The requests that have been counted, each with the caller whose place among `running` it holds. */
  private readonly counted = new WeakMap<McpRequest, string | undefined>();

  constructor(
    @Inject(RATE_LIMIT_SETTINGS) private readonly settings: McpRateLimitOptions,
    @Inject(Counts) private readonly counts: Counts,
    @Inject(McpBudget) private readonly budget: McpBudget,
    @Inject(McpRequestLog) private readonly requestLog: McpRequestLog,
  ) {}

  customize(handler: McpCustomizableHandler): void {
    const rates = handler.metadata<McpRate>(RATE);
    for (const rate of rates) {
      checkOptionNames(rate, ['limit', 'windowMs']);
      checkRate(rate);
    }
    // Two servers may each have a handler of one name, and two may serve the same handler.
    const name = JSON.stringify([handler.servers, handler.kind, handler.key]);
    // It keeps no one out, so the report at boot must still say that nothing guards a handler.
    const add = (guard: McpGuard): void =>
      handler.guard({ ...guard, unlisted: true }, { counting: true });
    add({ name: 'RateLimit', check: (ctx) => this.count(ctx) });
    // A name for each, by which a factory's subclass adds to the limits of its class.
    for (const [limit, rate] of new Map(rates.map((each) => [inWords(each), each])))
      add({ name: `RateLimit(${limit})`, check: (ctx) => this.countOwn(ctx, name, rate) });
    if (this.settings.concurrency != null) {
      handler.intercept('invocation', async (call, next) => {
        await this.waitForPlace(call);
        return next();
      });
    }
  }

  intercept(request: McpRequest, next: () => Promise<McpResult>): Promise<McpResult> {
    if (!COUNTED.has(request.method)) return next();
    return next()
      .catch((error: unknown) => this.afterFailure(request, error))
      .finally(() => this.release(request));
  }

  private async count(ctx: McpContext): Promise<GuardDecision> {
    const caller = this.callerOf(ctx);
    if (!this.takePlace(requestOf(ctx), caller))
      return refusal(`${this.settings.concurrency} calls at once`, CONCURRENCY_WAIT_MS);
    const wait = await this.counts.add(this.settings, caller);
    return wait === undefined ? allow() : refusal(inWords(this.settings), wait);
  }

  private async countOwn(ctx: McpContext, handler: string, rate: McpRate): Promise<GuardDecision> {
    const wait = await this.counts.add(rate, JSON.stringify([handler, this.callerOf(ctx)]));
    return wait === undefined ? allow() : refusal(`${inWords(rate)} for this ${ctx.kind}`, wait);
  }

  private callerOf(ctx: McpContext): string {
    const own = this.settings.key?.(ctx);
    if (own != null) return `key ${own}`;
    return ctx.principal?.id ? identityOf(ctx.principal) : addressOf(ctx);
  }

  /** A request holds one place, however many handlers it tries. */
  private takePlace(request: McpRequest, caller: string): boolean {
    if (this.counted.get(request) !== undefined) return true;
    this.counted.set(request, undefined);
    const { concurrency } = this.settings;
    if (concurrency == null) return true;
    const running = this.running.get(caller) ?? 0;
    if (running >= concurrency) return false;
    this.running.set(caller, running + 1);
    this.counted.set(request, caller);
    return true;
  }

  /** A later round is not counted, but it runs. To refuse it would lose its answers, which are spent. */
  private async waitForPlace({ context }: McpCall): Promise<void> {
    const request = requestOf(context);
    if (request.transport === 'detached' || this.counted.has(request)) return;
    const caller = this.callerOf(context);
    const { signal } = context;
    for (;;) {
      // A request that has been answered would never give its place back.
      signal.throwIfAborted();
      if (this.takePlace(request, caller)) return;
      await once(this.freed, caller, { signal });
    }
  }

  private release(request: McpRequest): void {
    const caller = this.counted.get(request);
    if (caller === undefined) return;
    const left = (this.running.get(caller) as number) - 1;
    if (left > 0) this.running.set(caller, left);
    else this.running.delete(caller);
    this.freed.emit(caller);
  }

  /** A call that got no further than the guards counts by its address, so that guessing is limited too. */
  private async afterFailure(request: McpRequest, error: unknown): Promise<McpResult> {
    const denial = error instanceof McpForbiddenError ? error.denial : undefined;
    if (denial?.details?.tooManyRequests) {
      this.budget.emit(REFUSED);
      return answer(request, denial.reason, denial.details.retryAfterMs);
    }
    // A concealed handler and an unknown one must count alike.
    const isUnknown = error instanceof McpProtocolError && UNKNOWN.includes(error.code);
    if (this.counted.has(request) || !(denial || isUnknown)) throw error;
    const wait = await this.counts.add(this.settings, addressOf(request));
    // A client that is not told to log in, or to ask for a scope, never would.
    if (wait === undefined || denial?.details?.unauthenticated || denial?.details?.requiredScopes)
      throw error;
    this.budget.emit(REFUSED);
    const reason = reasonOf(inWords(this.settings));
    const detail = `${reason}. Denied and unknown calls count by their address`;
    this.requestLog.addReason(request, { type: 'refused', by: 'RateLimit', detail });
    return answer(request, reason, wait);
  }
}

const UNKNOWN: readonly number[] = [McpErrorCode.InvalidParams, McpErrorCode.ResourceNotFound];

function addressOf({ request }: Pick<McpRequest, 'request'>): string {
  return `address ${String(request.ip)}`;
}

function inWords({ limit, windowMs }: McpRate): string {
  return `${limit} ${limit === 1 ? 'call' : 'calls'} in ${windowMs / 1000} s`;
}

function reasonOf(limit: string): string {
  return `Too many requests: the limit is ${limit}`;
}

function refusal(limit: string, retryAfterMs: number): GuardDecision {
  return deny(reasonOf(limit), { tooManyRequests: true, retryAfterMs });
}

/** A model reads a tool's result, and never an HTTP status. */
function answer(request: McpRequest, reason: string, retryAfterMs: number | undefined): McpResult {
  const seconds = retryAfterMs === undefined ? undefined : Math.ceil(retryAfterMs / 1000);
  const message = `${reason.replace(/\.$/, '')}. Try again ${seconds === undefined ? 'later' : `in ${seconds} s`}.`;
  const data = retryAfterMs === undefined ? undefined : { retryAfterMs };
  if (request.method === 'tools/call')
    return { content: [text(message)], isError: true, _meta: data };
  request.setHttpStatus(429, seconds === undefined ? {} : { 'Retry-After': String(seconds) });
  throw new McpProtocolError(McpErrorCode.RateLimited, message, data);
}
