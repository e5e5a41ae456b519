import { Inject, Logger } from '@nestjs/common';
import { McpHttpExtension, withBootSource, type McpHttpRoute } from '../core/index.js';
import {
  DEFAULT_SERVER,
  isLoopback,
  type McpHttpTarget,
  type McpServerInfo,
} from '../extend/index.js';
import { metadataUrlOf, Resources, WELL_KNOWN } from './resources.js';
import { isPlainPath, OAUTH_SETTINGS, type OAuthSettings } from './settings.js';

/** The document is public, and a client in a browser reads it from any origin. */
const CORS = { 'Access-Control-Allow-Origin': '*', 'Access-Control-Allow-Headers': '*' };

/** RFC 9728. Every URL comes from `resource`, since a request's headers are the caller's to choose. */
@McpHttpExtension()
export class ResourceMetadata implements McpHttpExtension {
  constructor(
    @Inject(OAUTH_SETTINGS) private readonly settings: OAuthSettings,
    @Inject(Resources) private readonly resources: Resources,
  ) {}

  routes(_endpointPath: string, servers: readonly McpServerInfo[]): McpHttpRoute[] {
    withBootSource('McpOAuthModule', () => this.resources.derive(servers));
    const gated = servers.filter(({ name }) => this.resources.gates(name));
    const paths = gated.flatMap(({ path, toolsets }) => (toolsets ? [path, `${path}/*`] : path));
    new Logger('McpOAuthModule').log(
      `Middleware runs before the token is checked. Exclude these paths from any that authenticates: ${[...paths, WELL_KNOWN, `${WELL_KNOWN}/*`].join(', ')}`,
    );
    const configured = servers.find(({ name }) => name === this.resources.configured);
    if (configured) warnOfOtherPath(new URL(this.settings.resource), configured.path);
    return gated.flatMap(({ name }) => this.routesOf(name));
  }

  /** The header that sends a client to the metadata, and on to the issuer. */
  challenge(
    { server, narrowing }: McpHttpTarget,
    error?: string,
    scopes: readonly string[] = this.settings.scopes ?? [],
  ): Record<string, string> {
    const params = Object.entries({
      error,
      scope: scopes.join(' '),
      resource_metadata: metadataUrlOf(this.resources.urlOf(server, narrowing)).href,
    })
      // A scope may come from any guard, and must stay inside its quotes.
      .flatMap(([name, value]) => (value ? `${name}="${value.replace(/[^ -~]|["\\]/g, '')}"` : []));
    return { 'WWW-Authenticate': `Bearer ${params.join(', ')}` };
  }

  private routesOf(server: string): McpHttpRoute[] {
    const { issuer, scopes } = this.settings;
    const handle: McpHttpRoute['handle'] = (_request, narrowing) => ({
      headers: CORS,
      body: {
        resource: this.resources.urlOf(server, narrowing),
        authorization_servers: [issuer],
        scopes_supported: scopes,
        bearer_methods_supported: ['header'],
      },
    });
    const { pathname } = metadataUrlOf(this.resources.urlOf(server));
    const places: Pick<McpHttpRoute, 'path' | 'narrowedLike'>[] = [
      { path: pathname, narrowedLike: server },
    ];
    // Where a client looks that has not read the challenge.
    if (server === DEFAULT_SERVER && !this.resources.anyAtRoot()) places.push({ path: WELL_KNOWN });
    return places.flatMap((place): McpHttpRoute[] => [
      { ...place, method: 'GET', handle },
      { ...place, method: 'OPTIONS', handle: () => ({ status: 204, headers: CORS }) },
    ]);
  }
}

/** The global prefix is easily forgotten. At a public host a proxy may change the path, so only loopback is judged. */
function warnOfOtherPath(resource: URL, served: string): void {
  const path = resource.pathname.replace(/\/$/, '');
  if (!isLoopback(resource) || !isPlainPath(served)) return;
  // A client takes a resource that is above its URL, such as the bare origin.
  if (`${served}/`.startsWith(`${path}/`)) return;
  new Logger('McpOAuthModule').warn(
    `"resource" has the path ${path}, but the endpoint is at ${served}. Unless a proxy changes the path, no client can sign in`,
  );
}
