import type { IncomingMessage, ServerResponse } from 'node:http';
import type { McpPlatformRequest, Services } from '../../protocol/index.js';
import { replayBody, wasReplayed } from './body-replay.js';
import { useDictionaryMode } from './dictionary-mode.js';
import type { Platform, PlatformCall, RoutedRequest, TreeCall } from './http-exchange.js';
import { LocalSocket } from './local-socket.js';
import {
  bodyReadAlready,
  fromParsedBody,
  fromParserError,
  isReadAlready,
  markDecoded,
  readAnyBody,
  readBody,
  type RequestBody,
} from './request-body.js';
import { keepWrittenHeaders } from './stub-socket.js';

type Request = IncomingMessage & McpPlatformRequest & { path: string; body?: unknown };
type Middleware = (
  request: Request,
  response: ServerResponse,
  next: (error?: unknown) => void,
) => void;

type ErrorMiddleware = (error: unknown, ...rest: Parameters<Middleware>) => void;

export interface ConnectApp {
  use(middleware: Middleware, onError: ErrorMiddleware): void;
  all(path: string, middleware: Middleware): void;
}

/** What a layer of a router has made of a path. */
export interface Match {
  readonly params: object;
  /** The part that was matched. */
  readonly path: string;
}

/**
 * What Express and `@nestjs/platform-node` share: a stack of middleware over Node's own request.
 *
 * Nest's JSON parser runs ahead of every route, with its own limit and its own errors. So the body
 * is read by a middleware that is added even earlier, and the parser finds nothing left to do.
 */
export abstract class ConnectPlatform<App extends ConnectApp> implements Platform {
  readonly wildcard: Platform['wildcard'] = { segment: '*mcpNarrowing', param: 'mcpNarrowing' };
  protected abstract readonly ignoresCase: boolean;
  private readonly bodies = new WeakMap<Request, RequestBody>();
  private readonly patterns: RegExp[] = [];

  constructor(
    protected readonly app: App,
    private readonly services: Services,
  ) {
    app.use(
      (request, response, next) => {
        const isPost = this.isEndpointPost(request);
        // Only ours: the app's own requests are left as they are.
        if (isPost || request.socket instanceof LocalSocket) useDictionaryMode(request, response);
        if (isPost) this.read(request, response).then(() => next(), next);
        else next();
      },
      // A parser that is earlier still has failed. The request goes on only to be refused.
      (error, request, _response, next) => {
        const refusal = this.isEndpointPost(request) ? fromParserError(error) : undefined;
        if (refusal) this.keep(request, refusal);
        next(refusal ? undefined : error);
      },
    );
  }

  mount(path: string, handle: (call: PlatformCall) => Promise<void>): void {
    this.patterns.push(patternOf(path, this.ignoresCase));
    const serve = async (request: Request, response: ServerResponse): Promise<void> => {
      // The early middleware misses a request whose URL was rewritten after it.
      const body =
        request.method === 'POST'
          ? (this.bodies.get(request) ?? (await this.read(request, response)))
          : undefined;
      // A weak entry would keep the body through several collections.
      this.bodies.delete(request);
      // Middleware that has read the bytes may have parsed them, too.
      if (wasReplayed(request)) request.body = undefined;
      await handle({ request, response, rawRequest: request, rawResponse: response, body });
    };
    this.app.all(path, (request, response, next) => {
      keepWrittenHeaders(response);
      serve(request, response).catch(next);
    });
  }

  mountTree(path: string, maxBodyBytes: number, handle: (call: TreeCall) => Promise<void>): void {
    this.app.all(`${path}{/*mcpBelow}`, (request, response, next) => {
      keepWrittenHeaders(response);
      readAnyBody(request, maxBodyBytes)
        .then((body) =>
          handle({ request, response, rawRequest: request, rawResponse: response, body }),
        )
        .catch(next);
    });
  }

  abstract parseQuery(query: string): unknown;

  abstract paramsAt(request: RoutedRequest): object | undefined;

  private isEndpointPost(request: Request): boolean {
    return request.method === 'POST' && this.patterns.some((each) => each.test(request.path));
  }

  private async read(request: Request, response: ServerResponse): Promise<RequestBody> {
    const { services } = this;
    const { headers } = request;
    let body: RequestBody;
    if (isReadAlready(request)) {
      body = await fromParsedBody(bodyReadAlready(request), headers, services.limits);
    } else {
      body = await readBody(request, headers, services.limits, { request, response, services });
      replayBody(request, Buffer.isBuffer(body) ? body : Buffer.alloc(0));
      markDecoded(headers, body);
    }
    this.keep(request, body);
    return body;
  }

  private keep(request: Request, body: RequestBody): void {
    this.bodies.set(request, body);
    // No guard is to mistake the JSON-RPC message for a route's body.
    request.body = undefined;
    // Without its type, Nest's parsers pass over the part of a refused body that is still unread.
    if (!request.readableEnded) delete request.headers['content-type'];
  }
}

/** The path as a mounted router sees it. */
export function below(mount: Match, path: string): string {
  return path.slice(mount.path.length).replace(/^(?!\/)/, '/');
}

/** Matches as the routers do: with or without a last slash, and with parameters. */
function patternOf(path: string, ignoresCase: boolean): RegExp {
  const literal = path.replace(/\/$/, '').replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  const source = literal.replace(/:\w+/g, '[^/]+').replace(/\\\*\w+/g, '.+');
  return new RegExp(`^${source}/?$`, ignoresCase ? 'i' : '');
}
