import type { Awaitable, McpHandlerKind, McpTransport } from '../../core/index.js';
import type { McpOutcome } from '../outcome.js';

/** One attempt at a call. It never holds an argument's value, a result or a token. */
export interface McpAuditEvent {
  /** When it ended, in ISO 8601. */
  readonly time: string;
  /** As in `McpCorrelation`, if that is on. */
  readonly callId?: string;
  readonly requestId: string;
  readonly method: string;
  /** Absent if no handler has the name or URI that was asked for. `key` is a template, not a URI. */
  readonly handler?: { readonly kind: McpHandlerKind; readonly name: string; readonly key: string };
  /** Absent for an anonymous caller. */
  readonly caller?: { readonly id?: string; readonly issuer?: string; readonly tenant?: string };
  readonly client: { readonly name?: string; readonly version?: string };
  readonly revision: string;
  /** `detached` is a run of a task. */
  readonly transport: McpTransport;
  readonly outcome: McpOutcome;
  readonly durationMs: number;
  /** Under which an unexpected error was logged. */
  readonly errorId?: string;
  /** HMAC-SHA-256, in hex, of the arguments as JSON with sorted keys. */
  readonly argumentsHash?: string;
}

/** Provide this class, in any module, to receive the events in place of Nest's logger. */
export abstract class McpAuditSink {
  /** The call does not wait for it. If it fails, the event goes to the log. */
  abstract write(event: McpAuditEvent): Awaitable<void>;
}
