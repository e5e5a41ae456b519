import { secureUrl } from '../options.js';

export const ISSUER_TIMEOUT_MS = 5000;

type Document = Readonly<Record<string, unknown>>;

/** The issuer answered with an error. `code` is OAuth's name for it, if it gave one. */
export class IssuerError extends Error {
  constructor(
    message: string,
    readonly code: unknown,
  ) {
    super(message);
  }
}

/** A JSON object from the issuer. It follows no redirect, which could carry a token elsewhere. */
export async function fetchDocument(url: URL, init: RequestInit = {}): Promise<Document> {
  const signal = AbortSignal.timeout(ISSUER_TIMEOUT_MS);
  const response = await fetch(url, { ...init, redirect: 'error', signal });
  // A parser's error would quote the body, which may repeat a token.
  const document = (await response.json().catch(() => null)) as Document | null;
  if (response.ok && document) return document;
  const answer = response.ok ? 'no JSON' : response.status;
  throw new IssuerError(`${url.href} answered ${answer}`, document?.error);
}

/** Fetched on first use, so that the app boots while its issuer is down. */
export class IssuerMetadata {
  private document: Promise<Document> | undefined;

  constructor(private readonly issuer: string) {}

  async endpoint(name: 'jwks_uri' | 'introspection_endpoint'): Promise<URL> {
    try {
      return secureUrl(`${name} of the issuer`, (await (this.document ??= this.discover()))[name]);
    } catch (error) {
      this.document = undefined;
      throw error;
    }
  }

  /** RFC 8414 puts the issuer's path last, and OpenID Connect puts it first. */
  private discover(): Promise<Document> {
    const { origin, pathname } = new URL(this.issuer);
    const path = pathname.replace(/\/$/, '');
    const places = new Set([
      `/.well-known/oauth-authorization-server${path}`,
      `/.well-known/openid-configuration${path}`,
      `${path}/.well-known/openid-configuration`,
    ]);
    const documents = [...places].map(async (place) => {
      const document = await fetchDocument(new URL(origin + place));
      if (document.issuer === this.issuer) return document;
      throw new Error(
        `${origin}${place} is of the issuer ${JSON.stringify(document.issuer)}, not "${this.issuer}"`,
      );
    });
    return Promise.any(documents);
  }
}
