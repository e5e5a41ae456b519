import { AsyncLocalStorage } from 'node:async_hooks';

/** What ties a log line to its call. No field can break a line. */
export interface McpCorrelation {
  /** Unique, and also in the call's audit event. */
  readonly callId: string;
  /** The JSON-RPC id, which only its client keeps unique. In a task, that of the run. */
  readonly requestId: string;
  readonly handler: string;
  /** The name that the client gives itself. */
  readonly client?: string;
  readonly revision: string;
}

export const currentCorrelation = new AsyncLocalStorage<McpCorrelation>();

/** Lets any logger, with no injection, ask which call it is logging for. */
export const McpCorrelation = {
  /** Undefined outside a call. */
  current(): McpCorrelation | undefined {
    return currentCorrelation.getStore();
  },
};
