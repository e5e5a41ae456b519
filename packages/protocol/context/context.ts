import { AsyncLocalStorage } from 'node:async_hooks';
import type { McpPlatformRequest } from '../engine/exchange.js';
import type { HandlerKind } from '../handlers/handler.js';
import type { McpClient } from './client.js';
import type { McpPrincipal } from './principal.js';

export const currentContext = new AsyncLocalStorage<McpContext>();

/** One call of one handler. A parameter of this type receives it, with no decorator. */
export abstract class McpContext {
  /** The call that the running code belongs to, or undefined outside one. */
  static current(): McpContext | undefined {
    return currentContext.getStore();
  }

  abstract readonly kind: HandlerKind;
  /** The name under which clients see the handler. */
  abstract readonly handlerName: string;
  abstract readonly client: McpClient;
  /** The caller, once the app's guards have named one. */
  abstract readonly principal: McpPrincipal | undefined;
  /** The Express or Fastify request. Without HTTP, a stand-in that has no headers. */
  abstract readonly request: McpPlatformRequest;
}

/** The context of a tool. */
export abstract class McpToolContext extends McpContext {
  abstract override readonly kind: 'tool';
}

/** The context of a prompt. */
export abstract class McpPromptContext extends McpContext {
  abstract override readonly kind: 'prompt';
}

/** The context of a resource or a resource template. */
export abstract class McpResourceContext extends McpContext {
  abstract override readonly kind: 'resource' | 'resourceTemplate';
  /** The URI that is being read. */
  abstract readonly uri: string;
}
