import { checkOptionNames, withSource } from '../core/index.js';
import type { McpTokenVerifier } from './verifiers/verifier.js';

/** This server's own credentials at the issuer's RFC 7662 endpoint. */
export interface McpIntrospectionOptions {
  readonly clientId: string;
  readonly clientSecret: string;
  /** Default: the one in the issuer's metadata. */
  readonly endpoint?: string;
}

/** Options of `McpOAuthModule`. */
export interface McpOAuthOptions {
  /** The authorization server, exactly as it writes `iss`. */
  readonly issuer: string;
  /** The endpoint's public URL, such as `https://api.example.com/mcp`. Tokens must be issued for it. */
  readonly resource: string;
  /** What `aud` must name, if the issuer does not put `resource` there. */
  readonly audience?: string | readonly string[];
  /** What a client asks for at first. Keep it small: a call that needs more says so. */
  readonly scopes?: readonly string[];
  /** Scopes that include others, such as `{ admin: ['orders:write'] }`. */
  readonly impliedScopes?: Readonly<Record<string, readonly string[]>>;
  /** Default: the one in the issuer's metadata. */
  readonly jwksUri?: string;
  /** Accepts tokens that are not JWTs, by asking the issuer. */
  readonly introspection?: McpIntrospectionOptions;
  /** Replaces both built-in checks. */
  readonly verifier?: McpTokenVerifier;
}

/** The options, checked and with their defaults. */
export interface OAuthSettings extends McpOAuthOptions {
  readonly audiences: string[];
}

export const OAUTH_SETTINGS = Symbol.for('nestjs-mcp-modules:oauth-settings');

const OPTION_NAMES: (keyof McpOAuthOptions)[] = [
  'issuer',
  'resource',
  'audience',
  'scopes',
  'impliedScopes',
  'jwksUri',
  'introspection',
  'verifier',
];
const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;

export function toOAuthSettings(options: McpOAuthOptions): OAuthSettings {
  return withSource('McpOAuthModule', () => {
    checkOptionNames(options, OPTION_NAMES);
    const { issuer, resource, audience = resource, scopes = [], jwksUri, introspection } = options;
    for (const [name, value] of Object.entries({ issuer, resource })) {
      const { username, password } = secureUrl(name, value);
      // Both are published, and compared as they are written.
      if (username || password || /[?#\s]/.test(value)) {
        throw new Error(`"${name}" can have no query, fragment, credentials or white space`);
      }
    }
    if (!/^[\w/.~-]*$/.test(new URL(resource).pathname)) {
      throw new Error('the path of "resource" can have only letters, digits and "/._~-"');
    }
    if (jwksUri !== undefined) secureUrl('jwksUri', jwksUri);
    if (introspection) checkIntrospection(introspection);
    checkVerifier(options);
    checkScopes([scopes, ...Object.values(options.impliedScopes ?? {})]);
    const audiences = [audience].flat();
    if (audiences.length === 0 || !audiences.every((each) => each && typeof each === 'string')) {
      throw new Error('"audience" must be one or more strings that are not empty');
    }
    return { ...options, audiences };
  });
}

/** Keys and tokens must not cross a network in the clear. */
export function secureUrl(name: string, value: unknown): URL {
  const url = typeof value === 'string' ? URL.parse(value) : null;
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.test(url.hostname)))
    return url;
  throw new Error(`"${name}" must be an https URL, or an http one on loopback`);
}

function checkVerifier({ verifier, introspection, jwksUri }: McpOAuthOptions): void {
  if (verifier === undefined) return;
  if (typeof verifier?.verify !== 'function') {
    throw new Error('"verifier" must be an object with a verify() method');
  }
  if (introspection || jwksUri) {
    throw new Error('"verifier" replaces "introspection" and "jwksUri": give one or the other');
  }
}

function checkIntrospection(introspection: McpIntrospectionOptions): void {
  checkOptionNames(introspection, ['clientId', 'clientSecret', 'endpoint']);
  const { clientId, clientSecret, endpoint } = introspection;
  if (!clientId || !clientSecret)
    throw new Error('"introspection" needs "clientId" and "clientSecret"');
  if (endpoint !== undefined) secureUrl('introspection.endpoint', endpoint);
}

function checkScopes(lists: readonly unknown[]): void {
  const isScope = (scope: unknown): boolean =>
    typeof scope === 'string' && /^[\x21\x23-\x5b\x5d-\x7e]+$/.test(scope);
  if (!lists.every((list) => Array.isArray(list) && list.every(isScope))) {
    throw new Error('scopes must be given as arrays of names, with no space or quote in a name');
  }
}
