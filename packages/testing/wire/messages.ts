import type { CallToolResult, JsonSchema, RequestId, Tool } from '../../core/index.js';

export type Fields = Record<string, unknown>;

export interface RpcError {
  readonly code: number;
  readonly message: string;
  readonly data?: unknown;
}

/** Any JSON-RPC message. */
export interface Message {
  readonly id?: RequestId;
  readonly method?: string;
  readonly params?: Fields;
  readonly result?: object;
  readonly error?: RpcError;
}

export interface Call {
  readonly method: string;
  readonly params: Fields;
  /** The tool that is called, if the app has it. */
  readonly tool?: Tool;
  readonly signal?: AbortSignal;
}

/** How one era of the protocol takes a call to its end. */
export interface Session {
  /** Gives the final result, after any questions and any task. */
  request(call: Call): Promise<Fields>;
  /** The value that the tool's `output` schema describes. */
  outputOf(result: CallToolResult, schema: JsonSchema): unknown;
}

export const CLIENT_INFO = { name: 'nestjs-mcp-modules/testing', version: '1' };
