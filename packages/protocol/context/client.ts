import type { ClientCapabilities } from '../model/index.js';

/** The program on the other end, in its own words. Never base access on it. */
export interface McpClient {
  readonly name?: string;
  readonly version?: string;
  /** The protocol revision in use, such as `2026-07-28`. */
  readonly revision: string;
  readonly capabilities: ClientCapabilities;
}
