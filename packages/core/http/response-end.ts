import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { hasStubSocket } from './stub-socket.js';

/** One listener on each connection, however many requests are pipelined on it. */
const waitingOn = new WeakMap<Socket, Set<() => void>>();

/** Whether its client has left. A response of HTTP/2 never says so itself, nor does a pipelined one. */
export function isClosed(response: ServerResponse & { readonly stream?: Writable }): boolean {
  return response.destroyed || (response.stream ?? awaitedConnection(response))?.destroyed === true;
}

/** Calls the listener once, when a response has been sent or its client has left. */
export function onResponseEnd(response: ServerResponse, listener: () => void): void {
  const connection = awaitedConnection(response);
  if (!connection) {
    // The stub never closes, and neither does its response.
    response.once(hasStubSocket(response) ? 'finish' : 'close', listener);
    return;
  }
  // Node never closes a response that is still waiting when its connection goes.
  const waiting = listenersOn(connection);
  const end = (): void => {
    if (waiting.delete(end)) listener();
  };
  waiting.add(end);
  response.once('close', end);
}

/** A pipelined response has no socket until its turn. Nor may an adapter's own, which no server has accepted. */
function awaitedConnection(response: Partial<ServerResponse>): Socket | undefined {
  const connection = response.socket === null ? response.req?.socket : undefined;
  return connection && Reflect.get(connection, 'server') ? connection : undefined;
}

function listenersOn(connection: Socket): Set<() => void> {
  const known = waitingOn.get(connection);
  if (known) return known;
  const listeners = new Set<() => void>();
  waitingOn.set(connection, listeners);
  connection.once('close', () => listeners.forEach((listener) => listener()));
  return listeners;
}
