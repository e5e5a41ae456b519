import { Inject } from '@nestjs/common';
import { McpHttpExtension, type McpHttpRoute } from '../core/index.js';
import { OAUTH_SETTINGS, type OAuthSettings } from './settings.js';

const WELL_KNOWN = '/.well-known/oauth-protected-resource';
/** The document is public, and a client in a browser reads it from any origin. */
const CORS = { 'Access-Control-Allow-Origin': '*', 'Access-Control-Allow-Headers': '*' };

/** RFC 9728. Every URL comes from `resource`, since a request's headers are the caller's to choose. */
@McpHttpExtension()
export class ResourceMetadata implements McpHttpExtension {
  private readonly url: URL;

  constructor(@Inject(OAUTH_SETTINGS) private readonly settings: OAuthSettings) {
    const { origin, pathname } = new URL(settings.resource);
    this.url = new URL(WELL_KNOWN + pathname.replace(/\/$/, ''), origin);
  }

  routes(): McpHttpRoute[] {
    const { resource, issuer, scopes } = this.settings;
    const body = {
      resource,
      authorization_servers: [issuer],
      scopes_supported: scopes,
      bearer_methods_supported: ['header'],
    };
    return [...new Set([this.url.pathname, WELL_KNOWN])].flatMap((path): McpHttpRoute[] => [
      { method: 'GET', path, handle: () => ({ headers: CORS, body }) },
      { method: 'OPTIONS', path, handle: () => ({ status: 204, headers: CORS }) },
    ]);
  }

  /** The header that sends a client to the metadata, and on to the issuer. */
  challenge(
    error?: string,
    scopes: readonly string[] = this.settings.scopes ?? [],
  ): Record<string, string> {
    const params = Object.entries({
      error,
      scope: scopes.join(' '),
      resource_metadata: this.url.href,
    })
      // A scope may come from any guard, and must stay inside its quotes.
      .flatMap(([name, value]) => (value ? `${name}="${value.replace(/[^ -~]|["\\]/g, '')}"` : []));
    return { 'WWW-Authenticate': `Bearer ${params.join(', ')}` };
  }
}
