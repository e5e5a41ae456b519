import type { PlatformCall } from './http-exchange.js';

/** How the endpoint gets onto one HTTP framework. Made before Nest adds its body parsers. */
export interface Platform {
  /** Called after the app's own middleware is in place, so that it runs first. */
  mount(path: string, handle: (call: PlatformCall) => Promise<void>): void;
  /** The path of a controller's route that gets such a request first, where order decides. */
  routeAhead?(method: string, path: string): string | undefined;
  /** Does what `listen()` would before the first request, if the framework needs anything. */
  ready?(): Promise<void>;
}
