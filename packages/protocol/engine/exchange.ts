import type { LegacySession } from '../revisions/legacy-session.js';

export type HttpHeaders = Readonly<Record<string, string | string[] | undefined>>;

/** The request object of the HTTP platform, with whatever the app's middleware and guards added. */
export interface McpPlatformRequest {
  readonly headers: HttpHeaders;
  user?: unknown;
  [property: string]: unknown;
}

/** What a transport gives the engine with each message or batch. */
export interface Exchange {
  readonly transport: 'http' | 'stdio';
  readonly request: McpPlatformRequest;
  readonly response: unknown;
  /** The HTTP status of the reply. Other transports ignore it, and the headers too. */
  status: number;
  setHeader(name: string, value: string): void;
  /** Where a transport with one client for life keeps that client's 2025 handshake. */
  readonly connection?: { session?: LegacySession };
}

/** A header's value without the white space around it. */
export function headerOf(exchange: Exchange, name: string): string | undefined {
  const value = exchange.request.headers[name];
  return (Array.isArray(value) ? value.join(', ') : value)?.trim();
}
