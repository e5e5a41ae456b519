import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  Inject,
  Injectable,
  type OnApplicationShutdown,
  type OnModuleDestroy,
} from '@nestjs/common';
import {
  headerOf,
  invalidRequest,
  McpErrorCode,
  parseJson,
  Refusal,
} from '../../protocol/index.js';
import { executionContext } from '../enhancers/execution-context.js';
import { isClientError, messageOf } from '../enhancers/http-exceptions.js';
import { ACCESS_DENIED, canActivate } from '../enhancers/nest-guards.js';
import { MCP_SETTINGS, type Settings } from '../module/settings.js';
import { McpServer, type Started } from '../server/mcp-server.js';
import { EventStreams } from './event-stream.js';
import { HttpExchange, type PlatformCall } from './http-exchange.js';
import { isAllowedOrigin } from './origin.js';

/** Lets the error of a call that the shutdown aborted reach its client. */
const LAST_WRITE_MS = 500;

/** What an endpoint guard sees as its handler: a function with no metadata, so never `@Public()`. */
function mcpEndpoint(): void {
  // It is never called.
}

/** Streamable HTTP, whatever the platform: the gates, then the body, then the engine. */
@Injectable()
export class HttpEndpoint implements OnModuleDestroy, OnApplicationShutdown {
  private readonly streams: EventStreams;
  private cutOff: NodeJS.Timeout | undefined;

  constructor(
    @Inject(MCP_SETTINGS) private readonly settings: Settings,
    @Inject(McpServer) private readonly server: McpServer,
  ) {
    this.streams = new EventStreams(settings.limits);
  }

  /** The earliest hook, since Nest waits for open responses before it calls the last. */
  async onModuleDestroy(): Promise<void> {
    this.streams.draining = true;
    const afterGrace = this.settings.shutdownGraceMs + LAST_WRITE_MS;
    this.cutOff = setTimeout(() => this.streams.destroyAll(), afterGrace).unref();
    await this.server.drain();
    // The replies of the calls that have just ended are written on this turn of the loop.
    await nextTurn();
  }

  onApplicationShutdown(): void {
    clearTimeout(this.cutOff);
  }

  async handle(call: PlatformCall): Promise<void> {
    const started = await this.server.start();
    const { engine } = started;
    const exchange = new HttpExchange(call, this.streams, this.settings.keepAliveMs);
    try {
      this.checkOrigin(exchange);
      if (started.endpointGuards.length > 0) await this.checkGuards(started, exchange);
      if (call.rawRequest.method === 'GET' && (await engine.holdSessionStream(exchange))) {
        exchange.finish(undefined);
        return;
      }
      if (!call.body) {
        exchange.setHeader('Allow', 'POST');
        throw invalidRequest('Method not allowed: send MCP messages by POST', 405);
      }
      if (call.body instanceof Refusal) throw call.body;
      exchange.finish(await engine.receive(parseJson(call.body), exchange));
    } catch (error) {
      exchange.finish(engine.refuse(error, exchange));
    }
  }

  private checkOrigin(exchange: HttpExchange): void {
    const origin = headerOf(exchange, 'origin');
    if (origin !== undefined && !isAllowedOrigin(origin, this.settings.allowedOrigins)) {
      throw forbidden(403, 'the Origin is not in "allowedOrigins"');
    }
  }

  private async checkGuards({ endpointGuards }: Started, exchange: HttpExchange): Promise<void> {
    const target = { type: HttpEndpoint, method: mcpEndpoint };
    for (const guard of endpointGuards) {
      const context = executionContext(target, [exchange.request, exchange.response]);
      const allowed = await canActivate(guard, context).catch((error: unknown) => {
        throw isClientError(error) ? forbidden(error.getStatus(), messageOf(error)) : error;
      });
      if (!allowed) throw forbidden(403, ACCESS_DENIED);
    }
  }
}

function forbidden(status: number, reason: string): Refusal {
  return new Refusal(status, McpErrorCode.Forbidden, `Forbidden: ${reason}`);
}
