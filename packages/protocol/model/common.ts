/** Free-form metadata, sent as `_meta`. */
export type Meta = Record<string, unknown>;

/** A side of the conversation. */
export type Role = 'user' | 'assistant';

/** Who may reuse a cached result: any caller, or only the one that asked. */
export type CacheScope = 'public' | 'private';

/** An image that a client may show beside a server, tool, prompt or resource. */
export interface Icon {
  /** An `https:` or `data:` URI. */
  src: string;
  mimeType?: string;
  /** Such as `48x48`, or `any` for a scalable image. */
  sizes?: string[];
  /** The background that the icon was drawn for. */
  theme?: 'light' | 'dark';
}

/** How a client or server introduces itself. It is unverified, so never a security input. */
export interface Implementation {
  name: string;
  version: string;
  title?: string;
  description?: string;
  websiteUrl?: string;
  icons?: Icon[];
}

/** Hints on how a client should use a content block or a resource. */
export interface Annotations {
  audience?: Role[];
  /** From 0 (dispensable) to 1 (essential). */
  priority?: number;
  /** An ISO 8601 time. */
  lastModified?: string;
}
