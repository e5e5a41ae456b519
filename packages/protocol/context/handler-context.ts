import type { McpPlatformRequest } from '../engine/exchange.js';
import type { IncomingRequest } from '../engine/incoming-request.js';
import { checkGuards } from '../guards/check-guards.js';
import type { GuardDenial } from '../guards/guard.js';
import type { Handler, HandlerKind } from '../handlers/handler.js';
import type { McpClient } from './client.js';
import { currentContext, McpContext } from './context.js';
import type { McpPrincipal } from './principal.js';
import { viewOf } from './request-view.js';

/** The meeting of one request and one handler: a call, or a check on its behalf. */
export class HandlerContext extends McpContext {
  private view: McpPlatformRequest | undefined;

  /**
   * @param isolated Whether other handlers are checked on the same platform request. Then this one
   * gets a view of its own, so that the `user` one guard sets never reaches another's check.
   */
  constructor(
    readonly incoming: IncomingRequest,
    readonly handler: Handler,
    private readonly isolated: boolean,
    readonly uri: string = handler.key,
  ) {
    super();
  }

  get kind(): HandlerKind {
    return this.handler.kind;
  }

  get handlerName(): string {
    return this.handler.name;
  }

  get client(): McpClient {
    return this.incoming.client;
  }

  get request(): McpPlatformRequest {
    if (!this.isolated) return this.incoming.request;
    return (this.view ??= viewOf(this.incoming.request));
  }

  get principal(): McpPrincipal | undefined {
    return this.incoming.services.principalOf(this.view ?? this.incoming.request);
  }

  /** The one check that decides both seeing and calling. */
  authorize(): Promise<GuardDenial | undefined> {
    return currentContext.run(this, checkGuards, this.handler.guards, this);
  }
}
