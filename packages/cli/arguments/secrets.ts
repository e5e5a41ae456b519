import type { Target } from './target.js';

// To hide a value such as "1" or "en" would garble the output and keep no secret.
const SHORTEST_SECRET = 8;

/** What a server might repeat of the credentials: each value of a header or the query, and its parts. */
export function secretsOf(target: Target): string[] {
  if (!('url' in target)) return [];
  const { url, headers } = target;
  const asSent = url.search.split('&').map((pair) => pair.slice(pair.indexOf('=') + 1));
  return [...headers.values(), ...url.searchParams.values(), ...asSent]
    .flatMap((value) => [value, ...value.split(/[\s,;="]+/)])
    .filter((secret) => secret.length >= SHORTEST_SECRET);
}
