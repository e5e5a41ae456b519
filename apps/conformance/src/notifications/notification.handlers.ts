import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { McpContext, McpNotifier, McpResource, McpTool } from 'nestjs-mcp-modules';

/** Progress, logs and change notices. */
@Injectable()
export class NotificationHandlers {
  constructor(@Inject(McpNotifier) private readonly notifier: McpNotifier) {}

  @McpTool({ description: 'Reports progress three times' })
  async testToolWithProgress(ctx: McpContext): Promise<string> {
    for (const done of [0, 50, 100]) {
      ctx.progress(done, { total: 100 });
      await sleep(50);
    }
    return 'Progress reported';
  }

  @McpTool({ description: 'Logs three times' })
  @McpTool({ name: 'test_logging_tool', description: 'Logs three times' })
  async testToolWithLogging(ctx: McpContext): Promise<string> {
    for (const step of ['execution started', 'processing data', 'execution completed']) {
      ctx.log('info', `Tool ${step}`);
      await sleep(50);
    }
    return 'Logged';
  }

  @McpTool({ description: 'Announces that the tools have changed' })
  testTriggerToolChange(): Promise<void> {
    return this.notifier.toolsChanged();
  }

  @McpTool({ description: 'Announces that the prompts have changed' })
  testTriggerPromptChange(): Promise<void> {
    return this.notifier.promptsChanged();
  }

  @McpResource({ uri: 'test://watched-resource', description: 'A resource to subscribe to' })
  watchedResource(): string {
    return 'Watched content';
  }
}
