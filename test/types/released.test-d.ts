// Code that a user of a release may have written. `npm run typecheck` fails if it stops compiling.
import {
  McpContext,
  type McpClient,
  type McpHttpExtension,
  type McpHttpRoute,
  type McpLimits,
  type McpMethodContribution,
  type McpModuleOptions,
  type McpPlatformRequest,
  type McpRegistry,
  type McpRequest,
} from 'nestjs-mcp-modules';
import type {
  McpGateContext,
  McpHttpTarget,
  McpMethodContext,
  McpServerInfo,
} from 'nestjs-mcp-modules/extend';
import type { McpTokenVerifier } from 'nestjs-mcp-modules/oauth';
import type { TaskRunner } from 'nestjs-mcp-modules/tasks';

declare const request: McpPlatformRequest;
declare const message: McpRequest;
declare const extension: McpHttpExtension;
declare const method: McpMethodContribution;
declare const route: McpHttpRoute;
declare const verifier: McpTokenVerifier;
declare const runner: TaskRunner;
declare const registry: McpRegistry;

// 0.1: a test or a wrapper calls an extension with the arguments that there were.
await extension.gate?.(request);
await extension.routes?.('/mcp');
await method.handle(message);
await route.handle(request);
await verifier.verify('token');
await runner.enqueue('job');

export const wrapper: McpHttpExtension = {
  gate: (each) => extension.gate?.(each),
  routes: (path) => extension.routes?.(path) ?? [],
};
export const handle: (request: McpRequest) => unknown = method.handle;
registry.method({ ...method, handle: (each) => method.handle(each) });

// 0.1: every limit that there was.
export const limits: McpLimits = {
  answerMs: 1,
  batchSize: 1,
  bodyBytes: 1,
  jsonDepth: 1,
  jsonValues: 1,
  queuedBytes: 1,
  rounds: 1,
  stallMs: 1,
  stateBytes: 1,
  streams: 1,
  subscriptions: 1,
  uriBytes: 1,
  violations: 1,
};
export const options: McpModuleOptions = { limits };

// 0.1: a test's own context.
declare const unused: () => never;
export class StubContext extends McpContext {
  readonly kind = 'tool';
  readonly handlerName = 'find';
  readonly client: McpClient = message.client;
  readonly principal = undefined;
  readonly request = request;
  readonly signal = new AbortController().signal;
  elicit = unused;
  confirm = unused;
  elicitUrl = unused;
  sample = unused;
  roots = unused;
  once = unused;
  progress = unused;
  log = unused;
}

// 0.2: the added arguments are always there, whether their types are inferred or written.
export const inferred: McpHttpExtension = {
  gate(each, target, context) {
    context.admit({ expiresAt: target.server.length });
    return extension.gate?.(each, target, context);
  },
  routes: (path, servers) => extension.routes?.(path, servers.slice(1)) ?? [],
};
registry.method({ name: 'notes/get', handle: (_request, context) => ({ uri: context.uri() }) });

export declare class Written implements McpHttpExtension {
  gate(request: McpPlatformRequest, target: McpHttpTarget, context: McpGateContext): undefined;
  routes(path: string, servers: readonly McpServerInfo[]): [];
}
declare const written: (request: McpRequest, context: McpMethodContext) => { uri: string };
registry.method({ name: 'notes/get', handle: written });

export const uriOf = (context: Parameters<McpMethodContribution['handle']>[1]): string =>
  context.uri();
export const servers: string[] = [message.server, new StubContext().server];

// @ts-expect-error The second argument is still checked.
await method.handle(message, 'context');
// @ts-expect-error So is a method's own type for it.
registry.method({ name: 'notes/get', handle: (_request, uri: string) => ({ uri }) });
