import { getHeapStatistics } from 'node:v8';

/** What one client may cost. Passing a limit gives a refusal that names it. */
// A limit added after 0.1 is optional, so that an app's own complete set still compiles.
export interface McpLimits {
  /** Bytes of one request body, after decompression, or of one stdio line. Default 4 MiB. */
  readonly bodyBytes: number;
  /** Nesting of a message, and of JSON text sent in place of an argument. Default 128. */
  readonly jsonDepth: number;
  /** Properties and items in a message, and in all the JSON text sent in place of a call's arguments. Default 100,000. */
  readonly jsonValues: number;
  /** Messages in one 2025-03-26 batch. Default 100. */
  readonly batchSize: number;
  /** Bytes of the lists in the reply to one batch, past which it gets no further list. Default 16 MiB. */
  readonly batchBytes?: number;
  /** Bytes of a resource URI. Default 8 KiB. */
  readonly uriBytes: number;
  /** Violations listed in one reply. Default 50. */
  readonly violations: number;
  /** Times that one call may ask the client. Default 16. */
  readonly rounds: number;
  /** Bytes of what a call remembers between rounds. Default 256 KiB. */
  readonly stateBytes: number;
  /** How long a question waits for its answer. Default 10 minutes. */
  readonly answerMs: number;
  /** Bytes of the bodies that one replica is reading, after decompression. Default 128 MiB. */
  readonly uploadBytes?: number;
  /** Requests that one replica serves at once, with abandoned calls that still run. Default 5,000. */
  readonly requests?: number;
  /** Bytes that one replica holds for requests, streams and unread replies. Default a quarter of the heap's limit. */
  readonly heldBytes?: number;
  /** Used answers that one replica has the store remember. Default 50,000. */
  readonly answers?: number;
  /** Bytes of 2025 subscriptions and log levels that one replica has in the store. Default 16 MiB. */
  readonly storedBytes?: number;
  /** SSE streams open at once on one replica. Default 10,000. */
  readonly streams: number;
  /** Entries in one list of a `subscriptions/listen` filter, and URIs of one 2025 session. Default 1,000. */
  readonly subscriptions: number;
  /** Bytes waiting for a slow reader before it is disconnected. Default 4 MiB. */
  readonly queuedBytes: number;
  /** How long a client may read nothing of what waits for it, or send nothing of a large body. Default 1 minute. */
  readonly stallMs: number;
  /** Different schemas of tool sources that one replica keeps compiled. Default 1,000. */
  readonly toolSourceSchemas?: number;
  /** Bytes of the reply of a route that is called as a tool. Default 8 MiB. */
  readonly routeReplyBytes?: number;
}

export const DEFAULT_LIMITS: Required<McpLimits> = {
  bodyBytes: 4 * 1024 * 1024,
  jsonDepth: 128,
  jsonValues: 100_000,
  batchSize: 100,
  batchBytes: 16 * 1024 * 1024,
  uriBytes: 8 * 1024,
  violations: 50,
  rounds: 16,
  stateBytes: 256 * 1024,
  answerMs: 10 * 60_000,
  uploadBytes: 128 * 1024 * 1024,
  requests: 5000,
  heldBytes: Math.floor(getHeapStatistics().heap_size_limit / 4),
  answers: 50_000,
  storedBytes: 16 * 1024 * 1024,
  streams: 10_000,
  subscriptions: 1000,
  queuedBytes: 4 * 1024 * 1024,
  stallMs: 60_000,
  toolSourceSchemas: 1000,
  routeReplyBytes: 8 * 1024 * 1024,
};

/** The words by which every refusal names its limit, so that an operator finds the option. */
export function describeLimit(limits: McpLimits, name: keyof McpLimits): string {
  return `the limit of ${limits[name]} (limits.${name})`;
}
