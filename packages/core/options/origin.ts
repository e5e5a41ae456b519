import { isRegExp } from 'node:util/types';

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;

/** Such as `moz-extension://*`, where each installation has a host of its own. Never the whole web. */
const ANY_HOST = /^(?!https?:)([a-z][a-z\d+.-]*):\/\/\*\/?$/i;

/** Whether a URL's host is this machine: `localhost`, an address of 127.0.0.0/8, or `[::1]`. */
export function isLoopback(url: URL): boolean {
  return LOOPBACK.test(url.hostname);
}

/** An entry of `allowedOrigins` as a browser would send it, or as patterns for that. */
export function normalizeOrigin(entry: string | RegExp): string | RegExp | RegExp[] {
  if (isRegExp(entry)) return patternsOf(entry);
  const scheme = ANY_HOST.exec(entry)?.[1];
  if (scheme) return new RegExp(`^${scheme.replace(/[+.]/g, '\\$&')}://.`, 'i');
  const url = URL.parse(entry);
  if (!url?.host || url.host.includes('*')) {
    throw new Error(
      `"${entry}" in "allowedOrigins" is not an origin such as https://app.example.com or moz-extension://*. For a pattern, give a RegExp`,
    );
  }
  return originOf(url);
}

/**
 * Anyone can register a name that has the app's own as a part. So on the web, a match must reach the
 * end of the origin, and cannot begin in the middle of a word.
 */
function patternsOf({ source, flags }: RegExp): RegExp[] {
  const onTheWeb = `(?:(?<![\\w\\-])|(?=\\W))(?:${source})$`;
  const elsewhere = `^(?!https?:).*?(?:${source})`;
  // With these flags, a test would begin where the last one ended.
  return [onTheWeb, elsewhere].map((each) => new RegExp(each, flags.replace(/[gy]/g, '')));
}

/** Keeps a web page from reaching a private server through its visitor's browser. */
export function isAllowedOrigin(header: string, allowed: readonly (string | RegExp)[]): boolean {
  const url = URL.parse(header);
  if (url === null) return false;
  const origin = originOf(url);
  return (
    isLoopback(url) ||
    allowed.some((entry) => (typeof entry === 'string' ? entry === origin : entry.test(origin)))
  );
}

/** `URL.origin` is "null" for the schemes of editors and browser extensions. */
function originOf(url: URL): string {
  return `${url.protocol}//${url.host}`;
}
