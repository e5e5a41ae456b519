import { Injectable } from '@nestjs/common';
import { McpContext, McpTool } from 'nestjs-mcp-modules';
import { McpTask, McpTasksModule } from 'nestjs-mcp-modules/tasks';
import { ACCEPT } from '../support/answering.js';
import { ADAPTERS, withApp } from '../support/app.js';
import { openSession, streamRpc, until } from '../support/events.js';
import { callTool, post, rpc } from '../support/wire.js';
import { bearer, orders, useIssuer } from './orders.js';

@Injectable()
class SlowTools {
  @McpTool({ description: 'Asks first' })
  async cancelOrder(ctx: McpContext) {
    return `${ctx.principal!.id}: ${await ctx.confirm('Cancel?')}`;
  }

  @McpTool({ description: 'Runs as a task' })
  @McpTask()
  report(ctx: McpContext) {
    return `For ${ctx.principal!.id}`;
  }
}

const issuer = useIssuer();
const as = async (claims: object) => bearer(await issuer().sign(claims));

describe.each(ADAPTERS)("what belongs to a token's user on %s", (adapter) => {
  const setup = { adapter, providers: [SlowTools], imports: [McpTasksModule.forRoot()] };

  it('includes a 2025 answer, also under a renewed token', () =>
    withApp(orders({ issuer: issuer().url }, setup), async ({ url }) => {
      const capabilities = { elicitation: { form: {} } };
      const session = await openSession(url, { capabilities, headers: await as({}) });
      const stream = await streamRpc(url, 'tools/call', { name: 'cancel_order' }, session);
      const { id } = await stream.next();
      const answer = async (headers) =>
        (
          await post(
            url,
            { jsonrpc: '2.0', id, result: ACCEPT },
            { ...session.headers, ...headers },
          )
        ).status;
      expect(await answer({ authorization: undefined })).toBe(401);
      // The session does not open for another user, and the question not in another session.
      const other = await openSession(url, { capabilities, headers: await as({ sub: 'bo' }) });
      expect(await answer(await as({ sub: 'bo' }))).toBe(404);
      expect(await answer(other.headers)).toBe(400);
      expect(await answer(await as({ jti: 'renewed' }))).toBe(202);
      expect((await stream.next()).result.content[0].text).toBe('ada: true');
    }));

  it('includes a task, also under a renewed token', () =>
    withApp(orders({ issuer: issuer().url }, setup), async ({ url }) => {
      const capabilities = { extensions: { 'io.modelcontextprotocol/tasks': {} } };
      const created = await callTool(url, 'report', {}, { capabilities, headers: await as({}) });
      const { taskId } = created.result;
      const get = async (claims: object) =>
        rpc(url, 'tasks/get', { taskId }, { capabilities, headers: await as(claims) });
      await until(async () => (await get({})).result.status !== 'working');
      expect((await get({ jti: 'renewed' })).result.result.content[0].text).toBe('For ada');
      expect((await get({ sub: 'bo' })).error.code).toBe(-32602);
      expect((await get({ tid: 'another-tenant' })).error.code).toBe(-32602);
    }));
});
