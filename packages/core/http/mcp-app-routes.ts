import {
  maxHeaderSize,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type Server,
} from 'node:http';
import type { TLSSocket } from 'node:tls';
import { Inject, Injectable, VersioningType, type VersioningOptions } from '@nestjs/common';
import { ApplicationConfig, HttpAdapterHost } from '@nestjs/core';
import { lazy } from '../../json-schema/index.js';
import {
  callerOf,
  describeLimit,
  McpForbiddenError,
  McpToolError,
  McpValidationError,
  SEE_REPLY,
  type CallContext,
  type McpContext,
  type RequestRecorder,
} from '../../protocol/index.js';
import type { McpAppRoute } from '../decorators/app-route.js';
import { listAppRoutes, type AppRoute } from '../nest/app-route.js';
import { Components } from '../nest/components.js';
import { Enhancers } from '../nest/enhancers.js';
import { deniedByRoute, errorOfReply } from '../nest/http-exceptions.js';
import { ROUTE_CALL, routeCallOf, RouteGate, type RouteCall } from '../nest/route-gate.js';
import { guardsLeftToRoute } from '../nest/route-guards.js';
import { routeHeadersOf } from '../nest/route-headers.js';
import { endpointInputOf } from '../nest/route-input.js';
import { AppRoutes } from '../nest/routes.js';
import { MCP_SETTINGS, type Settings } from '../options/settings.js';
import type { Platform } from './http-exchange.js';
import { HttpMount } from './http-mount.js';
import { MemoryExchange } from './memory-request.js';
import { decompress } from './request-body.js';

/** What a call sends to a route. */
export interface McpRouteInput {
  /** Not encoded. The endpoint's own path parameters are added, and win. */
  readonly params: Readonly<Record<string, string>>;
  /** Encoded, and without the `?`. */
  readonly query?: string;
  readonly body?: { readonly type: string; readonly text: string };
}

/** A route's reply with a status below 400. */
export interface McpRouteReply {
  readonly status: number;
  readonly headers: Readonly<OutgoingHttpHeaders>;
  /** Its bytes, or words that say that they were past `limits.routeReplyBytes`. */
  readonly body: Buffer | { readonly tooLarge: string };
}

/** The app's REST routes, and requests to them that are made in memory on behalf of a call. */
@Injectable()
export class McpAppRoutes {
  private readonly all = lazy(() => {
    const { settings, config, adapterHost, routes, enhancers } = this;
    return listAppRoutes(this.components, { settings, config, adapterHost, routes, enhancers });
  });
  private readonly extractors = new WeakSet<VersioningOptions>();

  /** @internal */
  constructor(
    @Inject(MCP_SETTINGS) private readonly settings: Settings,
    @Inject(ApplicationConfig) private readonly config: ApplicationConfig,
    @Inject(HttpAdapterHost) private readonly adapterHost: HttpAdapterHost,
    @Inject(AppRoutes) private readonly routes: AppRoutes,
    @Inject(Components) private readonly components: Components,
    @Inject(Enhancers) private readonly enhancers: Enhancers,
    @Inject(HttpMount) private readonly httpMount: HttpMount,
  ) {}

  /** What the app's HTTP server speaks. Under stdio it has none. */
  get protocol(): 'http/1.1' | 'http/2 only' | undefined {
    const { platform } = this.httpMount;
    return platform && (platform.isHttp2Only ? 'http/2 only' : 'http/1.1');
  }

  /** Call it in a provider's constructor. It adds a guard ahead of the app's, which lets no tool reach another route. */
  enable(): void {
    if (!this.routes.becomeTools) this.config.getGlobalGuards().unshift(new RouteGate());
    this.routes.becomeTools = true;
  }

  /** Ask from `contribute()` on. Give one as the `route` of `registry.tool()`. */
  list(): readonly McpAppRoute[] {
    if (!this.routes.becomeTools) throw new Error('Call enable() of McpAppRoutes in a constructor');
    return this.all();
  }

  /** What the app's own parser makes of a query. */
  parseQuery(query: string): unknown {
    return this.platform.parseQuery(query, this.httpMount.servers?.[0]?.path ?? '/');
  }

  /**
   * Checks that a request would reach its route as it is meant, and throws what the model should read if not.
   *
   * @returns A function that sends it. For a status of 400 or more, it rejects with the call's error.
   */
  prepare(route: McpAppRoute, input: McpRouteInput, ctx: McpContext): () => Promise<McpRouteReply> {
    const [own, context] = [route as AppRoute, ctx as CallContext];
    if (context.incoming.transport !== 'http')
      throw new Error('A route is called only for an HTTP request');
    const path = this.pathOf(own, input.params, context);
    const url = input.query ? `${path}?${input.query}` : path;
    if (url.length > maxHeaderSize) {
      throw new McpToolError(
        `The arguments make a URL of more than ${maxHeaderSize} characters. Send less`,
      );
    }
    return () => this.send(own, url, input.body, context);
  }

  private get platform(): Platform {
    return this.httpMount.platform as Platform;
  }

  private pathOf(route: AppRoute, given: McpRouteInput['params'], context: CallContext): string {
    const values = { ...given, ...endpointInputOf(context).params } as McpRouteInput['params'];
    const names = Object.keys(given);
    const refuse = (at: readonly string[], message: string): Error =>
      new McpValidationError(at.map((name) => ({ path: [name], message })));
    const form = route
      .forms()
      .find(
        (each) =>
          each.names.every((name) => Object.hasOwn(values, name)) &&
          names.every((name) => each.names.includes(name)),
      );
    if (!form) {
      const choices = route.forms().map((each) => each.names.join(' and ') || 'none');
      throw new McpToolError(
        `Give one of these sets of arguments: ${[...new Set(choices)].join(', or ')}`,
      );
    }
    const blank = names.filter((name) => ['', '.', '..'].includes(given[name] as string));
    if (blank.length > 0) throw refuse(blank, 'must not be empty, "." or ".."');

    const path = form.fill((name) => values[name] as string);
    if (names.length === 0) return path;
    const found = this.platform.paramsAt({
      method: route.httpMethod,
      path,
      pattern: form.pattern,
      sample: form.fill((name) => (names.includes(name) ? '0mcp0' : (values[name] as string))),
      constraints: { version: route.version?.value, host: context.request.headers.host },
    });
    if (!found) return path;
    const isMeant = (name: string): boolean => Reflect.get(found, name) === values[name];
    if (form.names.every(isMeant) && Object.keys(found).every((name) => form.names.includes(name)))
      return path;
    throw refuse(names, 'cannot be sent, as the URL would then mean something else');
  }

  private async send(
    route: AppRoute,
    url: string,
    body: McpRouteInput['body'],
    context: CallContext,
  ): Promise<McpRouteReply> {
    const { limits } = this.settings;
    const { version } = route;
    const headers = routeHeadersOf(context, version);
    const bytes = body && Buffer.from(body.text);
    if (bytes)
      Object.assign(headers, { 'content-type': body.type, 'content-length': String(bytes.length) });
    if (version) this.overrideExtractor(version.options);

    const { request } = context.incoming;
    const caller = ((request.raw ?? request) as IncomingMessage).socket as TLSSocket | undefined;
    const exchange = new MemoryExchange({
      method: route.httpMethod,
      url,
      headers,
      body: bytes,
      caller,
      maxReplyBytes: limits.routeReplyBytes,
    });
    // The test client's user stood for a token, so the route knows them by `appCredentials` alone.
    if (callerOf(request)?.pinned) Reflect.set(exchange.request.socket, 'user', undefined);
    const call: RouteCall = {
      context,
      route,
      version: version?.value,
      user: Reflect.get(exchange.request.socket, 'user'),
      reachedGuards: false,
      misrouted: (other) =>
        exchange.abort(
          new Error(
            `The router gave its request to ${other}, which did not run. Declare the more specific route first`,
          ),
        ),
    };
    Reflect.set(exchange.request, ROUTE_CALL, call);
    context.cancellation.throwIfAborted();
    context.cancellation.onAbort = (reason) => exchange.abort(reason);

    const reply = await exchange.sendTo(this.httpMount.adapter?.getHttpServer() as Server);
    const { status } = reply;
    const encoding = reply.headers['content-encoding'];
    const content =
      reply.body && encoding
        ? await decompress(reply.body, encoding, limits.routeReplyBytes)
        : reply.body;
    const { recorder } = context.incoming;
    if (recorder) {
      const hint = await this.whoMayHaveRefused(route, status, call, context);
      recordReply(route, status, content !== undefined, hint, recorder);
    }
    const denial = status === 401 && deniedByRoute(context);
    if (denial) throw new McpForbiddenError(denial);
    if (status >= 400)
      throw errorOfReply(status, content?.toString() ?? '', reply.headers['retry-after']);
    return {
      ...reply,
      body: content ?? { tooLarge: `more bytes than ${describeLimit(limits, 'routeReplyBytes')}` },
    };
  }

  /** Nest does not tell which guard has refused a request, so this names those that can have. */
  private async whoMayHaveRefused(
    route: AppRoute,
    status: number,
    { reachedGuards }: RouteCall,
    context: CallContext,
  ): Promise<string | undefined> {
    if (![401, 403, 429].includes(status)) return undefined;
    if (!reachedGuards) return 'No guard had run, so look at its middleware';
    // Under `precheck: false`, the boot has not shown that the guards can be resolved.
    const left = await guardsLeftToRoute(route, context, this.enhancers, this.settings).catch(
      () => [],
    );
    const names = left
      .filter((each) => status === 429 || !each.isThrottler)
      .map(({ name }) => name);
    return names.length > 0 ? `Guards that decide only there: ${names.join(', ')}` : undefined;
  }

  /** Only the app knows where its extractor looks, so a tool's request is given its version directly. */
  private overrideExtractor(options: VersioningOptions): void {
    if (options.type !== VersioningType.CUSTOM || this.extractors.has(options)) return;
    this.extractors.add(options);
    const { extractor } = options;
    options.extractor = (request) => {
      const call = routeCallOf(request);
      return call ? (call.version ?? '') : extractor.call(options, request);
    };
  }
}

const REFUSALS: Readonly<Record<number, 'denied' | 'refused' | 'invalid'>> = {
  400: 'invalid',
  401: 'denied',
  403: 'denied',
  422: 'invalid',
  429: 'refused',
};

/** A 5xx is left to be masked, which gives it an error id. */
function recordReply(
  { httpMethod, path }: AppRoute,
  status: number,
  isWhole: boolean,
  hint: string | undefined,
  recorder: RequestRecorder,
): void {
  const by = `the route ${httpMethod} ${path}`;
  if (status >= 500) recorder.thrownBy({ name: by });
  else if (status >= 400) {
    const detail = `it answered ${status}, and ${SEE_REPLY}${hint ? `. ${hint}` : ''}`;
    recorder.add({ type: REFUSALS[status] ?? 'failed', by, detail });
  } else if (!isWhole) {
    recorder.add({ type: 'cut', by: 'limits.routeReplyBytes', detail: `the reply of ${by}` });
  }
}
