import { currentContext } from '../context/context.js';
import { compose, type Step } from '../engine/compose.js';
import type { McpResult } from '../engine/incoming-request.js';
import { HiddenHandlerError, McpForbiddenError, McpValidationError } from '../errors/errors.js';
import { checkGuards } from '../guards/check-guards.js';
import { toResult } from '../results/to-result.js';
import { paramHeaderCheck } from '../revisions/param-headers.js';
import type { Call, Handler, HandlerSpec } from './handler.js';

type CallStep = Step<Call, McpResult>;

/**
 * Puts a handler's chain together, once:
 * correlation, observation, audit, guards, schema, validation, call guards, invocation, method.
 */
export function buildHandler(spec: HandlerSpec): Handler {
  const { correlation, observation, audit, validation, invocation } = spec.interceptors;
  const checkHeaders = paramHeaderCheck(spec);

  const invoke = compose<Call, McpResult>(invocation, async (call) =>
    toResult(spec, await spec.invoke(call), call.context.uri),
  );
  const validate = compose<Call, McpResult>(validation, withCallGuards(spec, invoke));

  const guarded: CallStep = async (call) => {
    const { context } = call;
    try {
      const denial = spec.guards.length > 0 ? await context.authorize() : undefined;
      if (denial) throw new HiddenHandlerError(denial);
      checkHeaders?.(context.incoming, call.rawArguments);
      await parseArguments(spec, call);
      return await validate(call);
    } catch (error) {
      // Here, so that the outer strata see what the client will, and the log line is correlated.
      throw context.incoming.services.errors.classify(error, spec.source);
    }
  };

  const observed = compose<Call, McpResult>([...correlation, ...observation, ...audit], guarded);
  return { ...spec, run: (call) => currentContext.run(call.context, observed, call) };
}

async function parseArguments(spec: HandlerSpec, call: Call): Promise<void> {
  const parsed = await spec.input.parse(call.rawArguments);
  if (parsed.violations) throw new McpValidationError(parsed.violations);
  call.arguments = parsed.value;
}

function withCallGuards({ callGuards }: HandlerSpec, next: CallStep): CallStep {
  if (callGuards.length === 0) return next;
  return async (call) => {
    exposeAsRouteInput(call);
    const denial = await checkGuards(callGuards, call.context);
    if (denial) throw new McpForbiddenError(denial);
    return next(call);
  };
}

/** They stay there afterwards, so that later code reads what the call guards checked. */
function exposeAsRouteInput({ context, arguments: value }: Call): void {
  for (const property of ['body', 'params', 'query']) {
    Object.defineProperty(context.request, property, { value, writable: true, configurable: true });
  }
}
