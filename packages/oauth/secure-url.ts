import { isLoopback } from '../extend/index.js';

/** Keys and tokens must not cross a network in the clear. */
export function secureUrl(name: string, value: unknown): URL {
  const url = typeof value === 'string' ? URL.parse(value) : null;
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url))) return url;
  throw new Error(`"${name}" must be an https URL, or an http one on loopback`);
}
