import { EventEmitter, once } from 'node:events';
import { Injectable } from '@nestjs/common';
import {
  McpArg,
  McpContext,
  McpPrompt,
  McpProtocolError,
  McpResource,
  McpResourceTemplate,
  McpTool,
  McpToolError,
} from 'nestjs-mcp-modules';
import { McpTask, McpTasksModule } from 'nestjs-mcp-modules/tasks';
import { z } from 'zod';
import type { AppSetup } from '../support/app.js';

/** Emits `aborted` when a waiting tool is told to stop. */
export const events = new EventEmitter();

export const HOSTILE = 'a\u001b]0;title\u0007\u009b2J\rb\u202e';

const SHIPMENT = z.object({
  boxes: z.number().int().min(1),
  speed: z.enum(['slow', 'fast']),
  insured: z.boolean().default(true),
  note: z.string().optional(),
});

@Injectable()
class Desk {
  @McpTool({ description: 'Adds two numbers' })
  add(@McpArg('a') a: number, @McpArg('b', { default: 1 }) b: number, ctx: McpContext) {
    ctx.progress(1, { total: 2, message: 'Carrying' });
    return { sum: a + b };
  }

  @McpTool({ description: 'Repeats a text' })
  repeat(@McpArg('text') text: string, @McpArg('times') times: number) {
    return text.repeat(times);
  }

  @McpTool({ description: 'Counts a word' })
  tally(@McpArg('word') word: string) {
    return { word, counts: { [word]: 1 } };
  }

  @McpTool({ description: HOSTILE })
  async hostile(ctx: McpContext) {
    ctx.progress(1, { message: HOSTILE });
    await ctx.confirm(HOSTILE);
    return HOSTILE;
  }

  @McpTool({ description: 'Fails' })
  fail(@McpArg('hard', { default: false }) hard: boolean) {
    throw hard ? new McpProtocolError(4000, 'Closed for today') : new McpToolError('Out of stock');
  }

  @McpTool({ description: 'Asks twice at once' })
  async ship(ctx: McpContext) {
    const [agreed, form] = await Promise.all([
      ctx.confirm('Ship it?'),
      ctx.elicit({ message: 'How?', schema: SHIPMENT }),
    ]);
    return { agreed, form };
  }

  @McpTool({ description: 'Sends the user to a page' })
  signIn(ctx: McpContext) {
    return ctx.elicitUrl({ message: 'Sign in first', url: 'https://example.com/sign-in' });
  }

  @McpTool({ description: 'Asks from inside a task' })
  @McpTask({ required: true, pollIntervalMs: 20 })
  async archive(ctx: McpContext) {
    return (await ctx.confirm('Archive all?')) ? 'Archived.' : 'Kept.';
  }

  @McpTool({ description: 'Waits until it is cancelled' })
  async wait(ctx: McpContext) {
    ctx.progress(1, { message: 'Waiting' });
    await once(ctx.signal, 'abort');
    events.emit('aborted');
  }

  @McpTool({ description: 'Waits in a task' })
  @McpTask({ required: true, pollIntervalMs: 20 })
  waitInTask(ctx: McpContext) {
    return this.wait(ctx);
  }

  @McpPrompt({ description: 'Drafts a reply' })
  draft(@McpArg('tone') tone: string) {
    return tone;
  }

  @McpResource({ uri: 'desk://hours', description: 'Opening hours' })
  hours() {
    return '9 to 5';
  }

  @McpResourceTemplate({ uriTemplate: 'desk://orders/{id}', description: 'One order' })
  order(@McpArg('id') id: string) {
    return id;
  }
}

export const DESK: AppSetup = {
  mcp: { name: 'desk', version: '2.0.0', pageSize: 2 },
  imports: [McpTasksModule.forRoot()],
  providers: [Desk],
};
