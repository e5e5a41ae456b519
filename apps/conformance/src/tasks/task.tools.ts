import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  McpArg,
  McpContext,
  McpErrorCode,
  McpProtocolError,
  McpTool,
  McpToolError,
} from 'nestjs-mcp-modules';
import { becomeTask, McpTask } from 'nestjs-mcp-modules/tasks';
import { askText } from '../questions/round.handlers.js';

/** The tools of the suite's Tasks scenarios. */
@Injectable()
export class TaskTools {
  @McpTool({ description: 'Greets at once, and is never a task' })
  greet(@McpArg('name') name: string): string {
    return `Hello, ${name}!`;
  }

  @McpTool({ description: 'Takes as long as it is told to', annotations: { idempotentHint: true } })
  @McpTask()
  async slowCompute(
    ctx: McpContext,
    @McpArg('seconds') seconds: number,
    @McpArg('label', { default: 'unnamed' }) label: string,
  ): Promise<string> {
    await sleep(seconds * 1000, undefined, { signal: ctx.signal });
    return `Computed ${label} in ${seconds} s`;
  }

  @McpTool({ description: 'Ends with a tool error' })
  @McpTask({ required: true })
  async failingJob(ctx: McpContext): Promise<never> {
    await sleep(1000, undefined, { signal: ctx.signal });
    throw new McpToolError('The job failed');
  }

  @McpTool({ description: 'Ends with a protocol error' })
  @McpTask()
  protocolErrorJob(): never {
    throw new McpProtocolError(McpErrorCode.InternalError, 'The job broke down');
  }

  @McpTool({ description: 'Asks from within its task' })
  @McpTask()
  async confirmDelete(@McpArg('filename') filename: string, ctx: McpContext): Promise<string> {
    return `${(await ctx.confirm(`Delete ${filename}?`)) ? 'Deleted' : 'Kept'} ${filename}`;
  }

  @McpTool({ description: 'Asks two things at once from within its task' })
  @McpTask()
  async multiInput(ctx: McpContext): Promise<string> {
    const [name, agreed] = await Promise.all([askText(ctx, 'name', 'name'), ctx.confirm('Go on?')]);
    return `${name} ${agreed ? 'agreed' : 'declined'}`;
  }

  @McpTool({ description: 'Asks first, and then becomes a task' })
  @McpTask({ required: true, deferred: true })
  async testToolWithTask(ctx: McpContext): Promise<string> {
    const name = await askText(ctx, 'user_name', 'name');
    await becomeTask(ctx);
    return `Hello, ${name}!`;
  }
}
