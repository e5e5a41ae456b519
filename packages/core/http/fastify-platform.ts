import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';
import type { McpLimits, McpPlatformRequest } from '../../protocol/index.js';
import type { PlatformCall } from './http-exchange.js';
import type { Platform } from './platform.js';
import { readBody } from './request-body.js';

type Request = McpPlatformRequest & { raw: IncomingMessage; method: string };

interface Reply {
  readonly raw: ServerResponse;
  getHeaders(): OutgoingHttpHeaders;
  hijack(): void;
}

/** The part of Fastify that is used here, so that an Express app needs none of its types. */
export interface FastifyApp {
  register(plugin: (scope: FastifyApp) => Promise<void>): unknown;
  removeAllContentTypeParsers(): void;
  addContentTypeParser(
    type: string,
    parser: (request: Request, payload: Readable, done: (error: null) => void) => void,
  ): void;
  all(path: string, handler: (request: Request, reply: Reply) => Promise<void>): void;
}

/** A plugin of its own keeps Nest's parsers, and their limit, away from the endpoint. */
export class FastifyPlatform implements Platform {
  constructor(
    private readonly app: FastifyApp,
    private readonly limits: McpLimits,
  ) {}

  mount(path: string, handle: (call: PlatformCall) => Promise<void>): void {
    const serve = async (request: Request, reply: Reply): Promise<void> => {
      const { raw } = request;
      const body =
        raw.method === 'POST' ? await readBody(raw, raw.headers, this.limits) : undefined;
      const takeOver = (): void => hijack(reply);
      await handle({
        request,
        response: reply,
        rawRequest: raw,
        rawResponse: reply.raw,
        body,
        takeOver,
      });
    };

    this.app.register((scope) => {
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser('*', (_request, _payload, done) => done(null));
      scope.all(path, serve);
      if (!path.endsWith('/')) addUnlessPresent(() => scope.all(`${path}/`, serve));
      return Promise.resolve();
    });
  }
}

/** CORS and other hooks keep their headers on the reply, which a hijacked one never writes. */
function hijack(reply: Reply): void {
  for (const [name, value] of Object.entries(reply.getHeaders())) {
    if (value !== undefined) reply.raw.setHeader(name, value);
  }
  reply.hijack();
}

/** Under `ignoreTrailingSlash`, the path with a slash is the route that was just added. */
function addUnlessPresent(add: () => void): void {
  try {
    add();
  } catch (error) {
    if ((error as { code?: string }).code !== 'FST_ERR_DUPLICATED_ROUTE') throw error;
  }
}
