import { inspect } from 'node:util';
import { HttpException, Logger } from '@nestjs/common';
import {
  deny,
  McpForbiddenError,
  nameOfGuard,
  type GuardDecision,
  type GuardDenial,
  type McpContext,
  type McpCustomizableHandler,
  type McpGuard,
} from '../core/index.js';
import { GuardRecipe, resolveGuard, type McpGuardSource } from './guard-source.js';

/** One guard of several: it asks them in order, and allows as soon as one of them does. */
export function anyOf(...guards: McpGuardSource[]): McpGuardSource {
  return new AnyOf(guards);
}

class AnyOf extends GuardRecipe {
  constructor(private readonly sources: readonly McpGuardSource[]) {
    super();
  }

  async build(handler: McpCustomizableHandler): Promise<McpGuard> {
    if (this.sources.length === 0) throw new Error('anyOf() names no guard');
    const guards = await Promise.all(this.sources.map((source) => resolveGuard(source, handler)));
    return new AnyOfGuard(guards, handler.source);
  }
}

interface Failure {
  readonly guard: McpGuard;
  readonly error: unknown;
}

class AnyOfGuard implements McpGuard {
  readonly name: string;
  private readonly logger = new Logger('McpGuardsModule');

  constructor(
    private readonly guards: readonly McpGuard[],
    private readonly source: string,
  ) {
    this.name = `anyOf(${guards.map(nameOfGuard).join(', ')})`;
  }

  async check(ctx: McpContext): Promise<GuardDecision> {
    const denials: GuardDenial[] = [];
    const failures: Failure[] = [];
    for (const guard of this.guards) {
      try {
        const decision = await ask(guard, ctx);
        if (decision.allowed) {
          this.log(failures);
          return decision;
        }
        denials.push(decision);
      } catch (error) {
        // One that throws denies, and leaves the others their say.
        const denial = denialIn(error);
        if (denial) denials.push(denial);
        else failures.push({ guard, error });
      }
    }
    const [first, ...others] = failures;
    if (!first) return merge(denials);
    // Core logs and masks the one that is thrown.
    this.log(others);
    throw first.error;
  }

  private log(failures: readonly Failure[]): void {
    for (const { guard, error } of failures) {
      this.logger.error(`Guard ${nameOfGuard(guard)} of ${this.source} failed`, inspect(error));
    }
  }
}

async function ask(guard: McpGuard, ctx: McpContext): Promise<GuardDecision> {
  const decision = (await guard.check(ctx)) as GuardDecision | undefined;
  if (typeof decision?.allowed === 'boolean') return decision;
  throw new TypeError(`${nameOfGuard(guard)} must return allow() or deny(reason)`);
}

/** A thrown 401 or 403 is a guard's answer, not its failure. */
function denialIn(error: unknown): GuardDenial | undefined {
  if (error instanceof McpForbiddenError) return error.denial;
  if (!(error instanceof HttpException)) return undefined;
  if (error.getStatus() === 401) return deny(error.message, { unauthenticated: true });
  return error.getStatus() === 403 ? deny(error.message) : undefined;
}

/** Where two denials give the same detail, the earlier one's stands. */
function merge(denials: readonly GuardDenial[]): GuardDenial {
  const reasons = new Set(denials.map(({ reason }) => reason));
  const details = denials.reduce((merged, denial) => ({ ...denial.details, ...merged }), {});
  return deny([...reasons].join(', or '), details);
}
