/** The server refused a request, or a task failed. */
export class McpTestError extends Error {
  override readonly name: string = 'McpTestError';
  /** The JSON-RPC code. Undefined if the reply was not JSON-RPC, as one from middleware is not. */
  readonly code: number | undefined;
  /** The JSON-RPC error's `data`. */
  readonly data: unknown;
  /** The HTTP status. */
  readonly status: number;
  /** The reply's headers, by their names in lower case. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;

  constructor(
    error: { readonly code?: number; readonly message: string; readonly data?: unknown },
    reply: Pick<McpTestError, 'status' | 'headers'>,
  ) {
    super(error.message);
    this.code = error.code;
    this.data = error.data;
    this.status = reply.status;
    this.headers = reply.headers;
  }
}
