import type { HandlerContext } from '../context/handler-context.js';
import { McpForbiddenError, McpMaskedError, McpToolError } from '../errors/errors.js';
import { deny, nameOfGuard, type GuardDecision, type GuardDenial, type McpGuard } from './guard.js';

/** Runs guards in order up to the first denial. Anything but a plain "allow" denies. */
export async function checkGuards(
  guards: readonly McpGuard[],
  context: HandlerContext,
): Promise<GuardDenial | undefined> {
  for (const guard of guards) {
    try {
      const decision = (await guard.check(context)) as GuardDecision | undefined;
      if (decision?.allowed === true) continue;
      if (decision?.allowed === false) return decision;
      throw new TypeError('A guard must return allow() or deny(reason)');
    } catch (thrown) {
      const source = `Guard ${nameOfGuard(guard)} of ${context.handler.source}`;
      return denialFor(context.incoming.services.errors.classify(thrown, source));
    }
  }
  return undefined;
}

function denialFor(error: Error): GuardDenial {
  if (error instanceof McpForbiddenError) return error.denial;
  if (error instanceof McpToolError) return deny(error.message);
  const errorId = error instanceof McpMaskedError ? ` (error id ${error.errorId})` : '';
  return deny(`the access check failed${errorId}`);
}
