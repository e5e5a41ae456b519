import type { McpDetachedCall, McpInputRequest } from '../../core/index.js';

/** What it takes to run a task. A final one no longer holds it. */
export interface TaskWork {
  readonly call: McpDetachedCall;
  /** What `captureRequest` returned. */
  readonly request: object;
  /** Whether a run that was cut short may be begun again. */
  readonly idempotent: boolean;
  readonly interruptions: number;
}

/** A task's status, with what belongs to it. */
export type TaskState =
  | {
      readonly status: 'working';
      readonly work: TaskWork;
      /** Names the run that has begun and not ended. No other may write. */
      readonly run?: string;
      readonly message?: string;
    }
  | {
      readonly status: 'input_required';
      readonly work: TaskWork;
      /** Those still open, by the keys that the call knows them by. */
      readonly questions: Readonly<Record<string, McpInputRequest>>;
    }
  | { readonly status: 'completed'; readonly result: object }
  | {
      readonly status: 'failed';
      readonly error: { readonly code: number; readonly message: string; readonly data?: unknown };
    }
  | { readonly status: 'cancelled' };

/** A task as plain JSON. A store reads only `id`, `revision` and `expiresAt`. */
export interface TaskRecord {
  readonly format: 1;
  readonly id: string;
  /** Begins at 1, and rises by 1 with each write. */
  readonly revision: number;
  /** Milliseconds since the epoch, as are the other times. It never changes. */
  readonly expiresAt: number;
  readonly createdAt: number;
  /** When a client could last see a change. */
  readonly updatedAt: number;
  readonly pollIntervalMs: number;
  readonly tool: string;
  /** The identity of its creator. */
  readonly owner: string;
  /** Rises each time the task is queued anew. Job ids and question keys are made from it. */
  readonly turn: number;
  readonly state: TaskState;
}

export function isFinal({ state }: TaskRecord): boolean {
  return state.status !== 'working' && state.status !== 'input_required';
}

export function jobIdOf({ id, turn }: TaskRecord): string {
  return `${id}.${turn}`;
}

export function taskIdOf(jobId: string): string {
  return jobId.slice(0, jobId.lastIndexOf('.'));
}

/** A question that is asked again has the same key in the call, and must have a new one for clients. */
export function shownKey({ turn }: TaskRecord, key: string): string {
  return `${turn}-${key}`;
}
