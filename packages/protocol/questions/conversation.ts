import type { Awaitable } from '../awaitable.js';
import { currentContext } from '../context/context.js';
import type { McpResult } from '../engine/incoming-request.js';
import { invalidParams } from '../errors/errors.js';
import type { Call } from '../handlers/handler.js';
import { describeLimit, type McpLimits } from '../limits.js';
import type { McpInputRequest } from './question-types.js';
import type { McpReplay } from './round.js';

export type OpenQuestions = ReadonlyMap<string, McpInputRequest>;

/** How questions reach a client, and how its answers come back. */
export interface Courier {
  /** What earlier rounds left for this call. */
  resume(call: Call): Awaitable<McpReplay>;
  /** Either ends the request with the questions, or fetches the answers for another run. */
  deliver(
    call: Call,
    open: OpenQuestions,
    replay: McpReplay,
  ): Awaitable<{ readonly result: McpResult } | { readonly replay: McpReplay }>;
  /** Told of each new `once` result, by a courier whose call may die and be run again. */
  readonly onOnce?: (replay: McpReplay) => Awaitable<void>;
}

type Attempt = (call: Call) => Promise<McpResult>;

/** Runs a method until it has a result, or until its questions have become the result. */
export async function converse(call: Call, attempt: Attempt): Promise<McpResult> {
  return runRound(call, attempt, await call.context.incoming.courier.resume(call));
}

async function runRound(call: Call, attempt: Attempt, replay: McpReplay): Promise<McpResult> {
  const { context } = call;
  const { courier, services } = context.incoming;
  context.beginRound(replay);
  let result: McpResult | undefined;
  let failure: unknown;
  try {
    // The timeout also covers the effects that the method leaves running.
    const run = attempt(call).finally(() => context.round?.end());
    result = await context.lifetime.bound(run, context.handler.timeoutMs);
  } catch (error) {
    context.lifetime.throwIfAborted();
    failure = error;
  }
  // An open question stands, whatever the method made of being unwound.
  const { round } = context;
  if (!round || round.open.size === 0) {
    if (result) return result;
    throw failure;
  }
  checkLimits(round.replay, services.limits);
  const next = await courier.deliver(call, round.open, round.replay);
  if ('result' in next) return next.result;
  // A context of its own, or a slow branch of this run could take the next run's answers.
  const again = { ...call, context: context.successor() };
  return currentContext.run(again.context, runRound, again, attempt, next.replay);
}

function checkLimits(replay: McpReplay, limits: McpLimits): void {
  if (replay.rounds > limits.rounds) {
    throw invalidParams(`The call needs more rounds than ${describeLimit(limits, 'rounds')}`);
  }
  checkStateSize(Buffer.byteLength(JSON.stringify(replay)), limits);
}

export function checkStateSize(bytes: number, limits: McpLimits): void {
  if (bytes > limits.stateBytes) {
    throw invalidParams(
      `The call's state has more bytes than ${describeLimit(limits, 'stateBytes')}`,
    );
  }
}
