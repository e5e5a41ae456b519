import { Injectable } from '@nestjs/common';
import { McpArg, McpContext, McpProtocolError, McpTool } from 'nestjs-mcp-modules';
import { becomeTask, McpTask } from 'nestjs-mcp-modules/tasks';
import { gate } from './support.js';

const NAME = { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] };

/** Tools for the specs, with what they did. Replicas can share one. */
export function jobs() {
  const seen = { runs: [] as McpContext[], effects: 0, gate: gate() };

  async function hold(ctx: McpContext) {
    await ctx.once('effect', () => ++seen.effects);
    const run = seen.runs.push(ctx);
    await seen.gate.opened;
    return `run ${run}`;
  }

  @Injectable()
  class Jobs {
    @McpTool()
    @McpTask({ ttlMs: 90_000, pollIntervalMs: 20 })
    double(@McpArg('n') n: number) {
      return { doubled: n * 2 };
    }

    @McpTool()
    @McpTask({ required: true })
    broken(@McpArg('protocol') protocol: boolean) {
      throw protocol ? new McpProtocolError(-31000, 'No stock', { sku: 1 }) : new Error('secret');
    }

    @McpTool()
    @McpTask()
    held(ctx: McpContext) {
      return hold(ctx);
    }

    @McpTool({ annotations: { idempotentHint: true } })
    @McpTask()
    repeatable(ctx: McpContext) {
      return hold(ctx);
    }

    @McpTool({ timeoutMs: 20 })
    @McpTask()
    overdue(ctx: McpContext) {
      return hold(ctx);
    }

    @McpTool()
    @McpTask()
    async refund(ctx: McpContext) {
      if (await ctx.confirm('Refund?')) seen.effects++;
      return 'refunded';
    }

    @McpTool()
    @McpTask()
    async pair(ctx: McpContext) {
      const ask = (key: string) => ctx.elicit<any>({ key, message: key, schema: NAME });
      const answers = await Promise.all([ask('first'), ask('second')]);
      return answers.map(({ content }) => content.name).join(' ');
    }

    @McpTool()
    @McpTask({ deferred: true })
    async later(ctx: McpContext) {
      const effect = await ctx.once('effect', () => ++seen.effects);
      if (!(await ctx.confirm('Begin?'))) return 'not begun';
      await becomeTask(ctx);
      return `effect ${effect}`;
    }

    @McpTool()
    @McpTask({ deferred: true })
    async swallowing(ctx: McpContext) {
      return becomeTask(ctx).then(
        () => 'went on',
        () => 'caught',
      );
    }
  }
  return { Jobs, seen };
}
