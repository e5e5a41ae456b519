import type { McpNarrowing, McpPlatformRequest } from '../../protocol/index.js';
import type { BoundMiddleware } from '../nest/middleware.js';
import { joinPath } from '../nest/routes.js';
import { BootError } from '../options/checks.js';
import type { ServerSettings } from '../options/server-settings.js';
import type { Started } from '../servers/assemble.js';
import type { Gate } from '../servers/gates.js';
import { narrowingOf, READ_ONLY, READ_ONLY_NARROWING, TOOLSETS } from '../servers/paths.js';
import type { Platform } from './http-exchange.js';

/** What a request asks for: a part of the server, all of it, or a toolset that there is not. */
export type UrlNarrowing = McpNarrowing | undefined | 'unknown';

/** One of the patterns under which a path is served. */
export interface NarrowedRoute {
  readonly path: string;
  read(request: McpPlatformRequest): UrlNarrowing;
}

export const UNKNOWN_TOOLSET = 'Not found: the URL names a toolset that this server does not have';

/** The path itself and, if there are toolsets, the URLs that narrow it. */
export function routesAt(
  path: string,
  toolsets: object | undefined,
  { wildcard }: Platform,
): NarrowedRoute[] {
  const whole = { path, read: () => undefined };
  if (!toolsets) return [whole];
  const readToolsets = (request: McpPlatformRequest): UrlNarrowing => {
    const params = request.params as Record<string, string | string[]>;
    const rest = [params[wildcard.param]].flat().join('/');
    // Guards and methods are to find the endpoint's own parameters, whichever URL was used.
    delete params[wildcard.param];
    return narrowingOf(rest, toolsets) ?? 'unknown';
  };
  return [
    whole,
    { path: joinPath(path, READ_ONLY), read: () => READ_ONLY_NARROWING },
    // Not a plain parameter, which Fastify cuts off at 100 characters.
    { path: joinPath(path, TOOLSETS, wildcard.segment), read: readToolsets },
  ];
}

/**
 * A narrowed URL must not be a way round the middleware that authenticates.
 *
 * @returns A warning of middleware that runs for narrowed URLs alone.
 */
export function checkMiddleware(
  server: ServerSettings,
  endpointPath: string,
  middleware: BoundMiddleware,
): string | undefined {
  if (!server.toolsets) return undefined;
  // The last stands for any list of names.
  const lists = [...Object.keys(server.toolsets), 'a,b'].map((names) => `${TOOLSETS}/${names}`);
  const suffixes = [READ_ONLY, ...lists, ...lists.map((list) => list + READ_ONLY)];
  const namesOf = (find: (suffix: string) => string[]): string =>
    [...new Set(suffixes.flatMap(find))].join(', ');
  const below = `the URLs that narrow it, such as ${joinPath(endpointPath, READ_ONLY)}`;
  const wildcard = joinPath(server.path, '*rest').slice(1);

  const skipped = namesOf((suffix) => middleware.onlyBelowEndpoint(server, '', suffix));
  if (skipped) {
    throw new BootError(
      `McpModule: the middleware ${skipped} runs for ${endpointPath}, and not for ${below}. Bind it to "${wildcard}" too`,
    );
  }
  const added = namesOf((suffix) => middleware.onlyBelowEndpoint(server, suffix, ''));
  return added
    ? `The middleware ${added} does not run for ${endpointPath}, but does for ${below}. To leave it out there too, exclude "${wildcard}"`
    : undefined;
}

/**
 * Nor must a named server be a way round it.
 *
 * @returns A warning of middleware that runs for `main`, and not for a server with no gate in its place.
 */
export function checkServerMiddleware(
  { settings: server, gates }: Started,
  main: Started,
  middleware: BoundMiddleware,
): string | undefined {
  // A gate that both have may count on what the middleware sets.
  const isShared = ({ name }: Gate): boolean => main.gates.some((gate) => gate.name === name);
  if (server.public || gates.some((gate) => !gate.onlyCounts && !isShared(gate))) return undefined;
  const skipped = middleware.onlyAtEndpoint(main.settings, server).join(', ');
  if (!skipped) return undefined;
  const paths = (server.toolsets ? ['', '*rest'] : [''])
    .map((below) => `"${joinPath(server.path, below).slice(1)}"`)
    .join(' and ');
  return `The middleware ${skipped} runs for the default server, and not for the server "${server.name}". Bind it to ${paths} too, or give that server "endpointGuards" of its own or "public: true"`;
}
