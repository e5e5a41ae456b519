import type { Annotations, Meta, Role } from './common.js';
import type { Resource } from './descriptors.js';

interface Block {
  annotations?: Annotations;
  _meta?: Meta;
}

interface Contents {
  uri: string;
  mimeType?: string;
  _meta?: Meta;
}

/** The body of a text resource. */
export interface TextResourceContents extends Contents {
  text: string;
}

/** The body of a binary resource. */
export interface BlobResourceContents extends Contents {
  /** Base64. */
  blob: string;
}

/** The body of a resource, as text or as bytes. */
export type ResourceContents = TextResourceContents | BlobResourceContents;

/** A block of text. */
export interface TextContent extends Block {
  type: 'text';
  text: string;
}

/** An image, sent inline. */
export interface ImageContent extends Block {
  type: 'image';
  /** Base64. */
  data: string;
  mimeType: string;
}

/** A sound, sent inline. */
export interface AudioContent extends Block {
  type: 'audio';
  /** Base64. */
  data: string;
  mimeType: string;
}

/** Points at a resource that the client may read. It need not be a listed one. */
export interface ResourceLink extends Resource {
  type: 'resource_link';
}

/** A resource's body, sent inline. */
export interface EmbeddedResource extends Block {
  type: 'resource';
  resource: ResourceContents;
}

/** One piece of a tool's result or of a prompt. */
export type ContentBlock =
  TextContent | ImageContent | AudioContent | ResourceLink | EmbeddedResource;

/** One turn of a prompt. */
export interface PromptMessage {
  role: Role;
  content: ContentBlock;
}
