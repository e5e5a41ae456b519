import { Injectable } from '@nestjs/common';
import { McpArg, McpContext, McpResource, McpTool } from 'nestjs-mcp-modules';

export const uri = 'desk://news';

/** The server that the samples came from. They are bound to its names and its question. */
@Injectable()
export class Desk {
  holds = 0;

  @McpTool()
  async refund(@McpArg('order') order: string, ctx: McpContext) {
    const hold = await ctx.once('hold', () => `hold ${++this.holds}`);
    return (await ctx.confirm(`Refund ${order}?`)) ? `Refunded under ${hold}` : 'Left as it is';
  }

  @McpTool()
  client(ctx: McpContext) {
    return ctx.client;
  }

  @McpResource({ uri })
  news() {
    return 'news';
  }
}
