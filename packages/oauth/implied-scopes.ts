import type { McpOAuthOptions } from './options.js';
import type { McpTokenClaims } from './verifiers/verifier.js';

/** Adds to `scope` all that the token's scopes include, directly or through others. */
export function withImpliedScopes(
  claims: McpTokenClaims,
  implied: McpOAuthOptions['impliedScopes'],
): McpTokenClaims {
  if (!implied) return claims;
  const granted = claims.scope ?? claims.scp ?? claims.scopes;
  const names: unknown[] = typeof granted === 'string' ? granted.split(' ') : [granted].flat();
  // An array's entry is one name: joined below, "not admin" would become "admin".
  const scopes = new Set(
    names.filter((name): name is string => typeof name === 'string' && !name.includes(' ')),
  );
  // A set's iterator also visits what is added on the way.
  for (const scope of scopes) {
    if (Object.hasOwn(implied, scope)) implied[scope]?.forEach((each) => scopes.add(each));
  }
  return { ...claims, scope: [...scopes].join(' ') };
}
