import { McpErrorCode, type McpDetachedCall, type McpRunOutcome } from '../../core/index.js';
import { isFinal, type TaskRecord, type TaskState, type TaskWork } from './task-record.js';

// The whole state machine. Each function gives the next record, or nothing if the step does not
// apply to the record as it now is. None applies to a final one.

type Next = TaskRecord | undefined;
type Working = Extract<TaskState, { status: 'working' }>;

/** The state of a task, as long as this run is the one that may write to it. */
export function heldBy(record: TaskRecord | undefined, run: string): Working | undefined {
  const state = record?.state;
  return state?.status === 'working' && state.run === run ? state : undefined;
}

export function claim(record: TaskRecord, run: string): Next {
  const { state } = record;
  if (state.status !== 'working' || state.run !== undefined) return undefined;
  return { ...record, state: { ...state, run } };
}

/** Gives up a claim under which nothing has run. */
export function release(record: TaskRecord, run: string): Next {
  const state = heldBy(record, run);
  return state && requeue(record, state.work);
}

export function report(record: TaskRecord, run: string, message: string): Next {
  const state = heldBy(record, run);
  return state && state.message !== message ? show(record, { ...state, message }) : undefined;
}

export function checkpoint(record: TaskRecord, run: string, call: McpDetachedCall): Next {
  const state = heldBy(record, run);
  // Checkpoints of concurrent effects can arrive out of order, and a later one has all of an earlier.
  if (!state || call.replay.once.length <= state.work.call.replay.once.length) return undefined;
  return { ...record, state: { ...state, work: { ...state.work, call } } };
}

export function finish(
  record: TaskRecord,
  run: string,
  outcome: McpRunOutcome,
  maxAttempts: number,
): Next {
  const state = heldBy(record, run);
  if (!state) return undefined;
  if (outcome.status === 'interrupted') return recover(record, maxAttempts);
  if (outcome.status !== 'input_required') return show(record, outcome);
  const work = { ...state.work, call: outcome.call };
  return show(record, { status: 'input_required', work, questions: outcome.inputRequests });
}

/** After the task's job has ended with no outcome. */
export function recover(record: TaskRecord, maxAttempts: number): Next {
  const { state } = record;
  if (state.status !== 'working') return undefined;
  if (state.run === undefined) return requeue(record, state.work);
  if (!state.work.idempotent) {
    return fail(
      record,
      'The task was interrupted, as its server stopped. It may be partly done, and was not run again because the tool is not marked idempotent.',
    );
  }
  const interruptions = state.work.interruptions + 1;
  if (interruptions < maxAttempts) return requeue(record, { ...state.work, interruptions });
  return fail(
    record,
    `The task was interrupted as often as the limit of ${maxAttempts} (maxAttempts). It may be partly done.`,
  );
}

/** @param call The task's call, which has been given the answers to `keys`. */
export function answer(record: TaskRecord, keys: readonly string[], call: McpDetachedCall): Next {
  const { state } = record;
  if (state.status !== 'input_required' || keys.length === 0) return undefined;
  const work = { ...state.work, call };
  const open = Object.entries(state.questions).filter(([key]) => !keys.includes(key));
  if (open.length === 0) return requeue(record, work);
  return show(record, { ...state, work, questions: Object.fromEntries(open) });
}

export function cancel(record: TaskRecord): Next {
  return isFinal(record) ? undefined : show(record, { status: 'cancelled' });
}

function requeue(record: TaskRecord, work: TaskWork): TaskRecord {
  return { ...show(record, { status: 'working', work }), turn: record.turn + 1 };
}

function fail(record: TaskRecord, message: string): TaskRecord {
  return show(record, { status: 'failed', error: { code: McpErrorCode.InternalError, message } });
}

/** A change that clients can see. The clocks of replicas may differ, and its time must not go back. */
function show(record: TaskRecord, state: TaskState): TaskRecord {
  return { ...record, state, updatedAt: Math.max(Date.now(), record.updatedAt) };
}
