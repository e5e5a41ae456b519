import type { ServerResponse } from 'node:http';

// A Lambda adapter makes a response of its own, on a stub for a socket.

export function hasStubSocket({ socket }: ServerResponse): boolean {
  return Boolean(socket) && typeof socket?.once !== 'function';
}

/** The adapter asks `getHeaders()`, which has those of `writeHead()` only if one was set before. */
export function keepWrittenHeaders(response: ServerResponse): void {
  if (!hasStubSocket(response) || response.headersSent || response.hasHeader('Date')) return;
  response.setHeader('Date', new Date().toUTCString());
}
