import type { ServerResponse } from 'node:http';
import type { CanActivate, Type } from '@nestjs/common';
import type {
  Awaitable,
  McpCaller,
  McpNarrowing,
  McpPlatformRequest,
  McpPrincipal,
} from '../../protocol/index.js';
import type { McpToolsetOptions } from '../options/module-options.js';
import {
  defineExtensionPoint,
  extending,
  type ExtensionPoint,
  type McpSeamOptions,
} from './extension-points.js';

/** One of the app's servers. */
export interface McpServerInfo {
  /** `default`, or its key in the option `servers`. */
  readonly name: string;
  /** The path of its endpoint as it is served, with the global prefix. */
  readonly path: string;
  /** Present if a URL can narrow it. */
  readonly toolsets?: Readonly<Record<string, McpToolsetOptions>>;
  /** Whether it is meant to have no gate. */
  readonly public: boolean;
}

/** What a request's URL asks for. */
export interface McpHttpTarget {
  readonly server: string;
  readonly narrowing?: McpNarrowing;
}

/** Why a request may not reach the endpoint. The client gets the message as a JSON-RPC error. */
export interface McpHttpRefusal {
  readonly status: number;
  readonly message: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** For the debug log: the cause that the client is not told. It must hold no token. Default: the message. */
  readonly detail?: string;
  /** Marks a 4xx for the audit, with what the client is not told. `reason` defaults to the message. */
  readonly audit?: {
    readonly reason?: string;
    readonly caller?: Pick<McpPrincipal, 'id' | 'issuer' | 'tenant'>;
    readonly clientId?: string;
  };
}

/** What a gate can ask of core, and tell it, about one request. */
export interface McpGateContext {
  /** The `user` of a connection from inside the process, such as the test client's. */
  readonly localUser: unknown;
  /** The principal of the request as it now is, by McpModule's option `principal` if there is one. */
  readPrincipal(): McpPrincipal | undefined;
  /** Says how long the caller's credential lasts, and may pin who they are. */
  admit(caller: McpCaller): void;
}

/** What a task has kept of a pinned caller. */
export interface McpStoredCaller {
  readonly principal: Omit<McpPrincipal, 'claims'>;
  readonly claims: Readonly<Record<string, unknown>>;
}

/** The reply of a route. The body is sent as JSON. */
export interface McpHttpReply {
  /** Default 200. */
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: unknown;
}

/** A route outside the app's global prefix, to which none of its global enhancers apply. */
export interface McpHttpRoute {
  readonly method: 'GET' | 'OPTIONS';
  readonly path: string;
  /** Nest guards that a request must pass. They answer with their own status. */
  readonly guards?: readonly (Type<CanActivate> | CanActivate)[];
  /** A server's name. The route is also served below its path wherever a URL narrows that server. */
  readonly narrowedLike?: string;
  readonly handle: (
    request: McpPlatformRequest,
    narrowing?: McpNarrowing,
  ) => Awaitable<McpHttpReply>;
}

/** One request to a mount. */
export interface McpHttpMountCall {
  /** As the app's middleware has left it. */
  readonly request: McpPlatformRequest;
  readonly method: string;
  readonly query: URLSearchParams;
  /** Its path below the mount's, such as `/token`, with no query. Empty for the mount's own. */
  readonly path: string;
  /** What was sent. JSON or a form that the app has parsed is written out again. Absent if too large. */
  readonly body: Buffer | undefined;
  /** Whether the endpoints serve a page of this origin: one on loopback, or in `allowedOrigins`. */
  allowsOrigin(origin: string): boolean;
  /** Whether the mount's `guards` let the request pass. They may set `request.user`. */
  passesGuards(): Promise<boolean>;
  /** Node's own response, on which the mount must then answer. A guard may have done so already. */
  takeOver(): ServerResponse;
}

/** A path and all below it, for any method. It is outside the app's global prefix and enhancers, and behind its middleware. */
export interface McpHttpMount {
  readonly path: string;
  /** The most bytes of a body that are read. */
  readonly maxBodyBytes: number;
  /** Nest guards, which run only when `handle` asks. */
  readonly guards?: readonly (Type<CanActivate> | CanActivate)[];
  readonly handle: (call: McpHttpMountCall) => Promise<void>;
}

/** Extends the HTTP transport. It has no part in stdio. */
export interface McpHttpExtension {
  /** For calling a gate that takes only the request. */
  // Optional parameters would be `undefined` for a gate that leaves its types to be inferred.
  gate?(request: McpPlatformRequest, ...none: never[]): Awaitable<McpHttpRefusal | undefined>;
  /**
   * Sees every request to an endpoint, after the Origin check and ahead of `endpointGuards` and of
   * parsing the body. Returns nothing to let it pass, and may set `request.user`.
   */
  gate?(
    request: McpPlatformRequest,
    target: McpHttpTarget,
    context: McpGateContext,
  ): Awaitable<McpHttpRefusal | undefined>;
  /** Asked before each run of a pinned caller's task, which fails unless this admits a pinned caller. */
  resumeCaller?(
    request: McpPlatformRequest,
    stored: McpStoredCaller,
    context: McpGateContext,
  ): Awaitable<void>;
  /** The headers that hold the gate's own credential, in lower case. A route's tool does not pass them on. */
  readonly credentialHeaders?: readonly string[];
  /** For a gate that takes OAuth tokens: the URL of the authorization server at which its callers sign in. */
  readonly issuer?: string;
  /**
   * For a gate that authenticates: names the servers that it is for, by default all. A server with
   * no gate at all then stops the boot, unless it is `public`.
   */
  gatedServers?(servers: readonly McpServerInfo[]): readonly string[];
  /** For calling an extension that takes only the path. */
  routes?(endpointPath: string, ...none: never[]): Awaitable<readonly McpHttpRoute[]>;
  /** Asked once, at start-up, with the path at which the server `default` is served. */
  routes?(
    endpointPath: string,
    servers: readonly McpServerInfo[],
  ): Awaitable<readonly McpHttpRoute[]>;
  /** For what answers in its own way, as pages do. Asked once, at start-up. */
  mounts?(servers: readonly McpServerInfo[]): Awaitable<readonly McpHttpMount[]>;
}

export const HTTP_EXTENSION: ExtensionPoint<McpHttpExtension> = defineExtensionPoint(
  'http-extension',
  'gate',
  'routes',
  'mounts',
);

/** Marks a provider that gates the endpoint, or adds routes beside it. */
export function McpHttpExtension(options?: McpSeamOptions): ClassDecorator {
  return extending(HTTP_EXTENSION, options);
}
