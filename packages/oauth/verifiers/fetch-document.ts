export const ISSUER_TIMEOUT_MS = 5000;

export type Document = Readonly<Record<string, unknown>>;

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
