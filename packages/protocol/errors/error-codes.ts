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
} as const;
