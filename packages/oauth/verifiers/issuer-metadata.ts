import { secureUrl } from '../secure-url.js';
import { fetchDocument, type Document } from './fetch-document.js';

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
