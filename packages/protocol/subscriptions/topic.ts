import type { Awaitable } from '../awaitable.js';
import type { McpRequest } from '../engine/incoming-request.js';

/** A further kind of notice that a `subscriptions/listen` filter can ask for, by a list of names. */
export interface McpTopic {
  /** The key of the list in the filter, such as `taskIds`. */
  readonly name: string;
  /** Called if the list has entries. What it throws answers the request. */
  subscribe(request: McpRequest, names: readonly string[]): Awaitable<McpSubscription>;
}

/** One client's interest in a topic. */
export interface McpSubscription {
  /** The names that the client will hear of, for the acknowledgement. */
  readonly accepted: readonly string[];
  /** Called after the acknowledgement. It returns what to call when the stream ends. */
  start(notify: (method: string, params: object) => void): () => void;
}
