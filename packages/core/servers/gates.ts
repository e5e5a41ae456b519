import type { AsyncResource } from 'node:async_hooks';
import { validateHeaderName, validateHeaderValue, type ServerResponse } from 'node:http';
import type { CanActivate, HttpException } from '@nestjs/common';
import {
  callerOf,
  McpErrorCode,
  Refusal,
  setCaller,
  type Awaitable,
  type Exchange,
  type McpPlatformRequest,
  type RequestRecorder,
} from '../../protocol/index.js';
import type { BuildContext } from '../compile/build-context.js';
import { serversNamed } from '../compile/placement.js';
import {
  HTTP_EXTENSION,
  type McpGateContext,
  type McpHttpExtension,
  type McpHttpRefusal,
  type McpStoredCaller,
} from '../decorators/http-extension.js';
import type { Enhancer } from '../nest/enhancers.js';
import { executionContext } from '../nest/execution-context.js';
import { ACCESS_DENIED, canActivate } from '../nest/guards.js';
import { isClientError, messageOf } from '../nest/http-exceptions.js';
import { GATE_HEADERS, type GatedRequest } from '../nest/route-headers.js';
import { BootError, type BootMistakes } from '../options/checks.js';
import type { Settings } from '../options/settings.js';

/** Something that a whole HTTP request must pass. It throws a `Refusal` to turn one away. */
export interface Gate {
  readonly name: string;
  /** These come first, and see the request as it was sent. */
  readonly ofModule?: boolean;
  /** It limits how often anyone calls, and so keeps no one out. */
  readonly onlyCounts?: boolean;
  readonly issuer?: string;
  resume?(request: McpPlatformRequest, stored: McpStoredCaller): Awaitable<void>;
  /** A guard gives the async context that it has left, for the request to go on in. */
  check(
    exchange: Pick<Exchange, 'request' | 'response' | 'setHeader' | 'narrowing'> & {
      readonly localUser?: unknown;
    },
  ): Promise<AsyncResource | undefined>;
}

/** What a guard sees as class and handler here. They have no metadata, so are never `@Public()`. */
class McpEndpoint {
  handle(this: void): void {
    // It is never called.
  }
}

const TARGET = { type: McpEndpoint, method: McpEndpoint.prototype.handle };

/** RFC 9110 requires a challenge with every 401, and Nest's guards give none. */
export const DEFAULT_CHALLENGE = 'Bearer realm="mcp"';

export class GateRefusal extends Refusal {
  constructor(
    status: number,
    readonly reason: string,
    readonly audit?: McpHttpRefusal['audit'],
    readonly detail?: string,
  ) {
    super(status, McpErrorCode.Forbidden, `Forbidden: ${reason}`);
  }
}

/** A gate could not decide. */
class GateFailure extends Refusal {
  constructor(
    status: number,
    readonly reason: string,
    readonly detail?: string,
  ) {
    super(status, McpErrorCode.InternalError, reason);
  }
}

/** Tells a request's record of the gate that has stopped it. */
export function recordGate(name: string, error: unknown, recorder: RequestRecorder): void {
  if (error instanceof GateRefusal || error instanceof GateFailure)
    recorder.add({
      type: 'refused',
      by: name,
      detail: recorder.mask(error.detail ?? error.reason),
    });
  else recorder.thrownBy({ name });
}

export function forbidden(status: number, reason: string): Refusal {
  return new GateRefusal(status, reason);
}

/** Fastify checks headers only as it writes them, where a bad one is an uncaught exception. */
export function setHeaders(
  exchange: Pick<Exchange, 'setHeader'>,
  headers: Readonly<Record<string, string>> = {},
): void {
  for (const [name, value] of Object.entries(headers)) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    exchange.setHeader(name, value);
  }
}

export function guardGate(guard: Enhancer<CanActivate>): Gate {
  return {
    name: guard.name,
    check: async (exchange) => {
      const { request, response } = exchange;
      const context = executionContext(TARGET, [request, response]);
      const { allowed, scope } = await canActivate(guard, context).catch((error: unknown) => {
        throw isClientError(error) ? refusalOf(error, guard.name, exchange) : error;
      });
      if (!allowed) throw forbidden(403, ACCESS_DENIED);
      return scope;
    },
  };
}

function refusalOf(
  error: HttpException,
  guard: string,
  exchange: Parameters<Gate['check']>[0],
): Refusal {
  if (error.getStatus() !== 401) return forbidden(error.getStatus(), messageOf(error));
  const caller = callerOf(exchange.request);
  if (caller?.pinned) {
    caller.onUnauthenticated?.(`The endpoint guard ${guard}`);
    return forbidden(403, messageOf(error));
  }
  const response = exchange.response as Partial<Pick<ServerResponse, 'getHeader'>> | undefined;
  if (!response?.getHeader?.('WWW-Authenticate'))
    exchange.setHeader('WWW-Authenticate', DEFAULT_CHALLENGE);
  return forbidden(401, messageOf(error));
}

/** The gates of each server: those of modules, then its `endpointGuards`. */
export async function gatesByServer(
  build: BuildContext,
  mistakes: BootMistakes,
): Promise<Map<string, Gate[]>> {
  const { settings, components, nestGuards, routes } = build;
  const gates = new Map<string, Gate[]>(settings.servers.map(({ name }) => [name, []]));
  /** A server that a gate has named as its own. */
  let authenticated: string | undefined;
  for (const { instance, component } of components.of(HTTP_EXTENSION)) {
    if (!('gate' in instance)) continue;
    const { name } = component.type;
    await mistakes.attempt(name, () => {
      const named = instance.gatedServers?.(routes.servers);
      for (const server of named ? serversNamed(named, settings) : settings.servers) {
        gates.get(server.name)?.push(extensionGate(name, instance, server.name, settings));
        if (!named) continue;
        authenticated ??= server.name;
        if (server.public)
          build.warn(`The server "${server.name}" is "public", yet ${name} gates it`);
      }
    });
  }
  for (const server of settings.servers) {
    const own = gates.get(server.name) as Gate[];
    const guards = await mistakes.attempt('endpointGuards', () => nestGuards.ofEndpoint(server));
    for (const guard of guards ?? [])
      own.push({ ...guardGate(guard), onlyCounts: nestGuards.onlyCounts(guard) });
    const gated = own.some(({ onlyCounts }) => !onlyCounts);
    if (!authenticated || !guards || gated || server.public) continue;
    mistakes.add(
      new BootError(
        `McpModule: the server "${server.name}" has no gate, while "${authenticated}" needs a login. Gate it too, or give it "public: true"`,
      ),
    );
  }
  return gates;
}

function extensionGate(
  name: string,
  extension: McpHttpExtension,
  server: string,
  { principal }: Settings,
): Gate {
  const contextOf = (request: McpPlatformRequest, localUser?: unknown): McpGateContext => ({
    localUser,
    readPrincipal: () => principal(request),
    admit: (caller) => setCaller(request, caller),
  });
  return {
    name,
    ofModule: true,
    issuer: extension.issuer,
    resume: (request, stored) => extension.resumeCaller?.(request, stored, contextOf(request)),
    check: async (exchange) => {
      const request: GatedRequest = exchange.request;
      const refusal = await extension.gate?.(
        request,
        { server, narrowing: exchange.narrowing },
        contextOf(request, exchange.localUser),
      );
      const { credentialHeaders } = extension;
      if (credentialHeaders)
        request[GATE_HEADERS] =
          request[GATE_HEADERS]?.concat(credentialHeaders) ?? credentialHeaders;
      if (refusal === undefined) return undefined;
      if (!isRefusal(refusal))
        throw new TypeError(`${name}.gate() must return a refusal or nothing`);
      const { status, message, headers, audit, detail } = refusal;
      setHeaders(exchange, headers);
      if (status < 500) throw new GateRefusal(status, message, audit, detail);
      throw new GateFailure(status, message, detail);
    },
  };
}

function isRefusal(value: McpHttpRefusal | null): boolean {
  return value !== null && value.status >= 400 && value.status < 600;
}
