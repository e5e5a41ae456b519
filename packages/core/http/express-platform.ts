import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import type { McpLimits, McpPlatformRequest } from '../../protocol/index.js';
import type { PlatformCall } from './http-exchange.js';
import type { Platform } from './platform.js';
import { readBody, type RequestBody } from './request-body.js';

type Request = IncomingMessage & McpPlatformRequest & { path: string; body?: unknown };
type Middleware = (
  request: Request,
  response: ServerResponse,
  next: (error?: unknown) => void,
) => void;

export interface ExpressApp {
  use(middleware: Middleware): void;
  all(path: string, middleware: Middleware): void;
}

/**
 * Nest's JSON parser runs ahead of every route, with its own limit and its own errors. So the body
 * is read by a middleware that is added even earlier, and the parser finds nothing left to do.
 */
export class ExpressPlatform implements Platform {
  private readonly bodies = new WeakMap<Request, RequestBody>();
  private pattern: RegExp | undefined;

  constructor(
    private readonly app: ExpressApp,
    private readonly limits: McpLimits,
  ) {
    app.use((request, _response, next) => {
      if (request.method === 'POST' && this.pattern?.test(request.path)) {
        this.read(request).then(() => next(), next);
      } else {
        next();
      }
    });
  }

  mount(path: string, handle: (call: PlatformCall) => Promise<void>): void {
    this.pattern = patternOf(path);
    const serve = async (request: Request, response: ServerResponse): Promise<void> => {
      // The early middleware misses a request whose URL was rewritten after it.
      const body =
        request.method === 'POST'
          ? (this.bodies.get(request) ?? (await this.read(request)))
          : undefined;
      await handle({ request, response, rawRequest: request, rawResponse: response, body });
    };
    this.app.all(path, (request, response, next) => {
      serve(request, response).catch(next);
    });
  }

  private async read(request: Request): Promise<RequestBody> {
    const body = await (request.readableEnded
      ? this.readParsed(request)
      : readBody(request, request.headers, this.limits));
    this.bodies.set(request, body);
    // Without its type, Nest's parsers pass over the part of a refused body that is still unread.
    if (!request.readableEnded) request.headers['content-type'] = undefined;
    return body;
  }

  /** Serverless hosts, and apps that bring their own Express, parse the body before Nest sees it. */
  private readParsed(request: Request): Promise<RequestBody> {
    const { body } = request;
    request.body = undefined;
    const bytes = Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body ?? null));
    const headers = { 'content-type': request.headers['content-type'] };
    return readBody(Readable.from([bytes]), headers, this.limits);
  }
}

/** Matches as Express does: in any case, with or without a last slash, and with `:params`. */
function patternOf(path: string): RegExp {
  const literal = path.replace(/\/$/, '').replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return new RegExp(`^${literal.replace(/:\w+/g, '[^/]+')}/?$`, 'i');
}
