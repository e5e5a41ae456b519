import { Inject, Injectable, Module } from '@nestjs/common';
import { McpContext, McpModule, McpNotifier, McpTool } from 'nestjs-mcp-modules';
import { EchoTool, otherHandlers } from './handlers.js';
import { listen } from './listen.js';

@Injectable()
class Talkative {
  constructor(@Inject(McpNotifier) private readonly notifier: McpNotifier) {}

  @McpTool()
  ask(ctx: McpContext): Promise<boolean> {
    return ctx.confirm('Go on?');
  }

  /** Ends only when its caller leaves. */
  @McpTool()
  linger(ctx: McpContext): Promise<unknown> {
    ctx.progress(1);
    return new Promise((resolve) => ctx.signal.addEventListener('abort', resolve));
  }

  @McpTool()
  announce(): Promise<void> {
    return this.notifier.resourceUpdated('shop://shelves/7/items/42');
  }
}

@Module({ imports: [McpModule.forRoot()], providers: [EchoTool, Talkative, otherHandlers()] })
class AppModule {}

await listen(AppModule);
