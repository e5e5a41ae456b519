import type { McpDeclaredType } from '../../json-schema/index.js';
import type {
  Awaitable,
  McpContext,
  McpGuard,
  McpMethodContext,
  McpPromptOptions,
  McpRequest,
  McpResourceOptions,
  McpResourceTemplateOptions,
  McpResult,
  McpRevisionRange,
  McpToolOptions,
  McpTopic,
  ServerCapabilities,
} from '../../protocol/index.js';
import type { McpAppRoute } from './app-route.js';
import type { McpDeclaredHandler } from './customizer.js';
import {
  defineExtensionPoint,
  extending,
  type ExtensionPoint,
  type McpSeamOptions,
} from './extension-points.js';

/** What a handler with no method has in place of one. */
export interface McpContribution<Arguments = Record<string, unknown>> {
  readonly name: string;
  /** The schema of all arguments, as for `@McpArgs`. Default: there are none. */
  readonly input?: McpDeclaredType;
  readonly guards?: readonly McpGuard[];
  /** Default: those of `@McpServers` on the class, or else `default`. */
  readonly servers?: readonly string[];
  /** Default: that of `@McpToolset` on the class. */
  readonly toolset?: string;
  /** May return whatever a decorated method may. */
  readonly handle: (args: Arguments, ctx: McpContext) => unknown;
}

/** For a tool that stands for a route. */
export interface McpRouteContribution {
  /** Guards and customizers see its class and its method, and its guards hide the tool. */
  readonly route?: McpAppRoute;
  /** False leaves the route's guards to the route alone, so that they hide nothing. Default true. */
  readonly precheck?: boolean;
}

/** A JSON-RPC method of an extension. No handler's guard protects it. */
export interface McpMethodContribution extends McpRevisionRange {
  readonly name: string;
  /** The param that a 2026-07-28 client repeats in the `Mcp-Name` header. */
  readonly nameParam?: string;
  /** Default: every server. */
  readonly servers?: readonly string[];
  /** Whether a short request can get a long reply. A batch counts it under `limits.batchBytes`. */
  readonly isList?: boolean;
  /** The server always passes one context. A caller of a method that takes none may leave it out. */
  // Optional, it would be `undefined` for every method. Overloads infer nothing without `noImplicitAny`.
  readonly handle: (request: McpRequest, ...context: McpMethodContext[]) => Awaitable<McpResult>;
}

type Named = Record<string, unknown>;

/** Where a contributor adds to the server. Handlers go through customizers and global guards. */
export interface McpRegistry {
  /** The handlers so far. The decorated ones come first. */
  readonly handlers: readonly McpDeclaredHandler[];
  tool<Arguments = Named>(
    tool: McpToolOptions & McpContribution<Arguments> & McpRouteContribution,
  ): void;
  prompt<Arguments = Named>(prompt: McpPromptOptions & McpContribution<Arguments>): void;
  resource(resource: McpResourceOptions & McpContribution): void;
  resourceTemplate<Arguments = Named>(
    template: McpResourceTemplateOptions & McpContribution<Arguments>,
  ): void;
  method(method: McpMethodContribution): void;
  topic(topic: McpTopic): void;
  /** Default: in every revision, and on every server. */
  capabilities(
    capabilities: ServerCapabilities,
    where?: McpRevisionRange & { readonly servers?: readonly string[] },
  ): void;
}

/** Adds handlers, methods and capabilities, once, at start-up. */
export interface McpContributor {
  contribute(registry: McpRegistry): Awaitable<void>;
}

export const CONTRIBUTOR: ExtensionPoint<McpContributor> = defineExtensionPoint(
  'contributor',
  'contribute',
);

/** Marks a provider that adds to the server what no decorated method does. */
export function McpContributor(options?: McpSeamOptions): ClassDecorator {
  return extending(CONTRIBUTOR, options);
}
