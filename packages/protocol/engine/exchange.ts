import type { LegacySession } from '../revisions/legacy-session.js';

export type HttpHeaders = Readonly<Record<string, string | string[] | undefined>>;

/** The request object of the HTTP platform, with whatever the app's middleware and guards added. */
export interface McpPlatformRequest {
  readonly headers: HttpHeaders;
  user?: unknown;
  [property: string]: unknown;
}

/** How a request came. A `detached` one is a stand-in, for a call that outlives its request. */
export type McpTransport = 'http' | 'stdio' | 'detached';

/** What a transport gives the engine with each message or batch. */
export interface Exchange {
  readonly transport: McpTransport;
  readonly request: McpPlatformRequest;
  readonly response: unknown;
  /** The HTTP status of the reply. Other transports ignore it, and the headers too. */
  status: number;
  setHeader(name: string, value: string): void;
  /** Whether the client takes messages ahead of the reply. */
  readonly canStream: boolean;
  /** Sends a message ahead of the reply, or drops it if no stream can be had. */
  send(json: string): void;
  /** For messages that must not be dropped. Throws if no stream can be had. */
  openStream(): void;
  /** From now on, keeps a silent connection from being dropped by a proxy. */
  keepAlive(): void;
  /** Tells of a client that leaves before the reply. Returns the function that stops listening. */
  onClose(listener: () => void): () => void;
  /** Where a transport with one client for life keeps that client's 2025 handshake. */
  readonly connection?: { session?: LegacySession };
}

/** A header's value without the white space around it. */
export function headerOf(exchange: Exchange, name: string): string | undefined {
  const value = exchange.request.headers[name];
  return (Array.isArray(value) ? value.join(', ') : value)?.trim();
}
