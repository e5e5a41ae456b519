import type { McpViolation } from '../../json-schema/index.js';

/** The JSON-RPC error codes that this server sends. */
export const McpErrorCode = {
  ParseError: -32700,
  InvalidRequest: -32600,
  MethodNotFound: -32601,
  InvalidParams: -32602,
  InternalError: -32603,
  /** Sent as `InvalidParams` in 2026-07-28, which forbids this code. */
  ResourceNotFound: -32002,
  Forbidden: -32010,
  HeaderMismatch: -32020,
  MissingCapability: -32021,
  UnsupportedVersion: -32022,
  /** Outside the ranges that JSON-RPC and MCP keep. Its data has `retryAfterMs`. */
  RateLimited: 429,
} as const;

/** Answers the request with exactly this JSON-RPC error. The client sees the message and data. */
export class McpProtocolError extends Error {
  override readonly name: string = 'McpProtocolError';

  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

/** A failure that the model should read: `isError` from a tool, -32602 from any other handler. */
export class McpToolError extends Error {
  override readonly name: string = 'McpToolError';
  readonly details?: unknown;

  constructor(message: string, options: { details?: unknown; cause?: unknown } = {}) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.details = options.details;
  }
}

/** Invalid arguments. Paths start at the argument's name, and messages must not quote a value. */
export class McpValidationError extends Error {
  override readonly name: string = 'McpValidationError';

  constructor(readonly violations: readonly McpViolation[]) {
    super('Invalid params');
  }
}

/** What other modules may learn of a denial. None of it is sent to the client. */
export interface GuardDenialDetails {
  /** The caller has not proved who they are. The HTTP status becomes 401. */
  readonly unauthenticated?: boolean;
  /** Every scope that the handler needs, for an `insufficient_scope` challenge. */
  readonly requiredScopes?: readonly string[];
  /** It is a rate limit, such as a Nest guard's 429. */
  readonly tooManyRequests?: boolean;
  readonly retryAfterMs?: number;
  readonly [detail: string]: unknown;
}

/** A guard's "no". A caller reads the reason on a call, never in a list. */
export interface GuardDenial {
  readonly allowed: false;
  readonly reason: string;
  readonly details?: GuardDenialDetails;
}

/** A guard's denial on its way to the client. Only the reason is sent. */
export class McpForbiddenError extends McpProtocolError {
  override readonly name: string = 'McpForbiddenError';

  constructor(readonly denial: GuardDenial) {
    super(McpErrorCode.Forbidden, `Forbidden: ${denial.reason}`);
  }
}

/** A denial by the check that also hides the handler: the only kind that can be concealed. */
export class HiddenHandlerError extends McpForbiddenError {}

/** A denial of one argument's value. A tool answers it with `isError`, as another value may pass. */
export class ForbiddenArgumentError extends McpForbiddenError {}

/** Stands in for an unexpected error, which is logged under `errorId` and kept as `cause`. */
export class McpMaskedError extends McpProtocolError {
  override readonly name: string = 'McpMaskedError';

  constructor(
    readonly errorId: string,
    override readonly cause: unknown,
  ) {
    super(McpErrorCode.InternalError, `Internal error (error id ${errorId})`);
  }
}

/** Why `ctx.signal` aborted when the client gave the call up. Nothing is sent for such a call. */
export class McpCancelledError extends McpProtocolError {
  override readonly name: string = 'McpCancelledError';

  constructor() {
    super(McpErrorCode.InternalError, 'The call was cancelled');
  }
}

/** Something that the server needs is down or full, and the client may try again. It reads the message. */
export class McpUnavailableError extends McpProtocolError {
  override readonly name: string = 'McpUnavailableError';

  constructor(message: string) {
    super(McpErrorCode.InternalError, message);
  }
}

/** What was asked for is not there. From a resource, it is the protocol's "not found". */
export class NotFoundError extends McpToolError {}

/** The call has passed its `timeoutMs`. */
export class TimeoutError extends McpToolError {}

/** The app's own 429. */
export class TooManyRequestsError extends McpToolError {}

/** The caller has asked too often. A tool's result has the wait in its words and in its `_meta`. */
export class RateLimitError extends McpToolError {
  constructor(
    reason: string,
    readonly retryAfterMs: number | undefined,
  ) {
    const wait = retryAfterMs === undefined ? 'later' : `in ${Math.ceil(retryAfterMs / 1000)} s`;
    super(`${reason.replace(/\.$/, '')}. Try again ${wait}.`);
  }
}

/** A request turned away before its method ran, with the status that HTTP gives it. */
export class Refusal extends McpProtocolError {
  /** What the request's record calls it, if neither its code nor a limit says. */
  rule?: string;

  constructor(
    readonly status: number,
    code: number,
    message: string,
    data?: unknown,
  ) {
    super(code, message, data);
  }
}

/** The server's own, as against one that the app throws with the same code. */
export class InvalidParamsError extends McpProtocolError {}

/** The error -32602, for a method's params. The debug log shows the message, so put no value in it. */
export function invalidParams(message: string): McpProtocolError {
  return new InvalidParamsError(McpErrorCode.InvalidParams, message);
}

export function invalidRequest(message: string, status = 400, rule?: string): Refusal {
  return Object.assign(new Refusal(status, McpErrorCode.InvalidRequest, message), { rule });
}

/** Quotes a name that a client chose, cut short and with control characters escaped. */
export function quote(name: string): string {
  return JSON.stringify(name.length > 128 ? `${name.slice(0, 128)}…` : name);
}

export function shuttingDown(): McpUnavailableError {
  return new McpUnavailableError('The server is shutting down. Try again.');
}

export function missingCapability(
  name: string,
  requiredCapabilities: object,
  message: string = `This needs a client with the capability "${name}"`,
): McpProtocolError {
  return new McpProtocolError(McpErrorCode.MissingCapability, message, { requiredCapabilities });
}
