import type { IncomingHttpHeaders } from 'node:http';
import { Readable } from 'node:stream';
import {
  invalidRequest,
  nestedTooDeep,
  type McpLimits,
  type Refusal,
} from '../../protocol/index.js';
import { readBody, unreadableBody, type RequestBody } from './request-body.js';

// Serverless hosts, and apps that bring their own Express, parse the body before Nest sees it.

/** Holds what another parser made of a body to the endpoint's own rules. */
export async function fromParsedBody(
  body: unknown,
  headers: IncomingHttpHeaders,
  limits: McpLimits,
): Promise<RequestBody> {
  let bytes: Buffer;
  try {
    bytes = toBytes(body);
  } catch {
    // Only a stack overflow keeps parsed JSON from being written again.
    return nestedTooDeep(limits);
  }
  return readBody(Readable.from([bytes]), { 'content-type': headers['content-type'] }, limits);
}

/** The refusal that stands for an error of `body-parser`, if it is one. */
export function fromParserError(error: unknown): Refusal | undefined {
  const { type } = error as { type?: unknown };
  if (type === 'entity.too.large') {
    return invalidRequest("The body has more bytes than the app's own body parser takes", 413);
  }
  return type === 'entity.parse.failed' ? unreadableBody() : undefined;
}

function toBytes(body: unknown): Buffer {
  if (Buffer.isBuffer(body)) return body;
  return Buffer.from(typeof body === 'string' ? body : JSON.stringify(body ?? null));
}
