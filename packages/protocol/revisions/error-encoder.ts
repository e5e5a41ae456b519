import type { Exchange } from '../engine/exchange.js';
import { McpErrorCode } from '../errors/error-codes.js';
import type { ErrorPolicy, KnownError } from '../errors/error-policy.js';
import { McpForbiddenError, McpProtocolError, Refusal } from '../errors/errors.js';
import { encodeError, type RequestId } from '../messages/json-rpc.js';

const MODERN_STATUS = new Map<number, number>([
  [McpErrorCode.MethodNotFound, 404],
  [McpErrorCode.HeaderMismatch, 400],
  [McpErrorCode.MissingCapability, 400],
  [McpErrorCode.UnsupportedVersion, 400],
]);

/** Writes an error as a JSON-RPC response, and sets the HTTP status that its era gives it. */
export function encodeFailure(
  id: RequestId | undefined,
  thrown: unknown,
  exchange: Exchange,
  modern: boolean,
  errors: ErrorPolicy,
): string {
  try {
    return encodeKnown(id, errors.classify(thrown, 'An MCP request'), exchange, modern);
  } catch (unwritable) {
    return encodeKnown(id, errors.mask(unwritable, "Writing an error's data"), exchange, modern);
  }
}

function encodeKnown(
  id: RequestId | undefined,
  error: KnownError,
  exchange: Exchange,
  modern: boolean,
): string {
  const { message } = error;
  if (!(error instanceof McpProtocolError)) {
    return encodeError(id, { code: McpErrorCode.InvalidParams, message });
  }
  const status = error instanceof Refusal ? error.status : modern && MODERN_STATUS.get(error.code);
  if (status) exchange.status = status;
  const unauthenticated =
    error instanceof McpForbiddenError && error.denial.details?.unauthenticated;
  if (unauthenticated && exchange.status === 200) exchange.status = 401;
  const retired = modern && error.code === McpErrorCode.ResourceNotFound;
  const code = retired ? McpErrorCode.InvalidParams : error.code;
  return encodeError(id, { code, message, data: error.data });
}
