import type { IncomingMessage, ServerResponse } from 'node:http';

/**
 * Express swaps the prototypes of a request and its response. V8 then makes a new hidden class for each
 * property that is added to either, and so every later access misses its inline cache. Deleting a
 * property puts an object in dictionary mode, which all requests share, and which is much cheaper.
 */
export function useDictionaryMode(request: IncomingMessage, response: ServerResponse): void {
  putAgain(request, 'method');
  putAgain(response, 'sendDate');
}

function putAgain<T extends object>(object: T, key: keyof T): void {
  const value = object[key];
  if (Object.hasOwn(object, key) && Reflect.deleteProperty(object, key)) object[key] = value;
}
