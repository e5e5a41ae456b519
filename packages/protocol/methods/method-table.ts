import type { Awaitable } from '../awaitable.js';
import type { IncomingRequest, McpResult } from '../engine/incoming-request.js';
import type { McpRevision } from '../revisions/revisions.js';

/** The revisions in which something exists. Default: all. */
export interface McpRevisionRange {
  readonly since?: McpRevision;
  readonly until?: McpRevision;
}

export interface Method extends McpRevisionRange {
  readonly name: string;
  /** Who added it, for the message about a collision. */
  readonly source?: string;
  /** The param that the `Mcp-Name` header must repeat. */
  readonly nameParam?: string;
  handle(incoming: IncomingRequest): Awaitable<McpResult>;
}

export function covers({ since, until }: McpRevisionRange, revision: string): boolean {
  return revision >= (since ?? revision) && revision <= (until ?? revision);
}

/** Indexes methods by name. Two of one name stop the boot. */
export function indexMethods(methods: readonly Method[]): ReadonlyMap<string, Method> {
  const table = new Map<string, Method>();
  for (const method of methods) {
    const taken = table.get(method.name);
    if (taken) {
      throw new Error(
        `${taken.source ?? 'McpModule'} and ${method.source ?? 'McpModule'} both serve the method "${method.name}".`,
      );
    }
    table.set(method.name, method);
  }
  return table;
}
