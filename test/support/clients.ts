import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as TransportV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { MODERN } from './wire.js';

export const CLIENTS = ['2.x, 2026-07-28', '2.x, 2025-11-25', '1.x'] as const;
export type ClientKind = (typeof CLIENTS)[number];

const info = { name: 'test-client', version: '1.0.0' };

/** An official client that is not yet connected. The 1.x one is typed as 2.x, whose calls it shares. */
export function createClient(kind: ClientKind, capabilities: object = {}): Client {
  if (kind === '1.x') return new ClientV1(info, { capabilities }) as unknown as Client;
  // Without this option the 2.x client speaks only the 2025 handshake.
  const versionNegotiation = kind === '2.x, 2026-07-28' ? { mode: { pin: MODERN } } : undefined;
  return new Client(info, { capabilities, versionNegotiation });
}

export async function connect(
  kind: ClientKind,
  url: string,
  {
    headers,
    client = createClient(kind),
  }: { headers?: Record<string, string>; client?: Client } = {},
): Promise<Client> {
  const Transport = kind === '1.x' ? TransportV1 : StreamableHTTPClientTransport;
  await client.connect(new Transport(new URL(url), { requestInit: { headers } }));
  return client;
}

/** Has the client start a script as its server. */
export async function connectStdio(kind: ClientKind, script: string, client = createClient(kind)) {
  const Transport = kind === '1.x' ? StdioV1 : StdioClientTransport;
  await client.connect(
    new Transport({ command: process.execPath, args: [script], stderr: 'ignore' }),
  );
  return client;
}
