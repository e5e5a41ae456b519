import type { McpPlatformRequest } from '../../protocol/index.js';

const ROUTE_INPUT = ['body', 'params', 'query'];

/**
 * Watches `body`, `params` and `query` while a guard runs. One that reads them was written for a
 * route, and would pass on finding nothing there.
 *
 * @returns A function that puts the request back, and names the first of them that was read.
 */
export function trapRouteInput(request: McpPlatformRequest): () => string | undefined {
  let read: string | undefined;
  const saved = ROUTE_INPUT.map((property) => {
    const original = Object.getOwnPropertyDescriptor(request, property);
    Object.defineProperty(request, property, {
      configurable: true,
      enumerable: false,
      get: () => {
        read ??= property;
        return {};
      },
      set: () => undefined,
    });
    return { property, original };
  });
  return () => {
    for (const { property, original } of saved.reverse()) {
      if (original) Object.defineProperty(request, property, original);
      else Reflect.deleteProperty(request, property);
    }
    return read;
  };
}
