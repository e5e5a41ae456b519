import { once } from 'node:events';
import { jest } from '@jest/globals';
import { Injectable } from '@nestjs/common';
import { McpContext, McpProtocolError, McpTool } from 'nestjs-mcp-modules';
import { McpTask, McpTasksModule } from 'nestjs-mcp-modules/tasks';
import { createMcpTestClient, type McpTestClientOptions } from 'nestjs-mcp-modules/testing';
import { z } from 'zod';
import { moduleOf, said } from './support.js';

@Injectable()
class Jobs {
  aborted: Promise<unknown> | undefined;

  @McpTool()
  @McpTask()
  async publish(ctx: McpContext) {
    return (await ctx.confirm('Publish?')) ? `Published by ${ctx.principal?.id}` : 'Kept';
  }

  @McpTool()
  @McpTask()
  fail() {
    throw new McpProtocolError(1001, 'Out of paper', { tray: 2 });
  }

  @McpTool({ output: z.object({ pages: z.number() }) })
  @McpTask()
  miscount() {
    return { pages: 'many' };
  }

  @McpTool()
  @McpTask()
  async hang(ctx: McpContext) {
    ctx.progress(1, { message: 'Stuck' });
    await (this.aborted = once(ctx.signal, 'abort'));
  }
}

async function start(options: McpTestClientOptions = {}) {
  const module = await moduleOf({
    imports: [McpTasksModule.forRoot()],
    providers: [Jobs],
    mcp: { shutdownGraceMs: 1 },
  });
  return { module, jobs: module.get(Jobs), client: await createMcpTestClient(module, options) };
}

describe('a task', () => {
  const publisher = { user: { id: 'ann' }, answers: [true] };

  it('is waited for, and its question answered', async () => {
    const { client } = await start(publisher);
    expect(await client.callTool('publish')).toEqual(said('Published by ann'));
    expect(client.questions).toMatchObject([{ message: 'Publish?' }]);
    const statuses = client.taskUpdates.map(({ status }) => status);
    expect(statuses.join()).toMatch(/^working,input_required,(working,)?completed$/);
  });

  it.each([{ revision: '2025-11-25' as const }, { capabilities: { elicitation: {} } }])(
    'is a plain call with the same result for %j',
    async (options) => {
      const { client } = await start({ ...publisher, ...options });
      expect(await client.callTool('publish')).toEqual(said('Published by ann'));
      expect(client.taskUpdates).toEqual([]);
    },
  );

  it('is waited for under fake timers', async () => {
    const { client } = await start(publisher);
    jest.useFakeTimers();
    try {
      expect(await client.callTool('publish')).toEqual(said('Published by ann'));
    } finally {
      jest.useRealTimers();
    }
  });

  it('rejects with the error that failed it', async () => {
    await expect((await start()).client.callTool('fail')).rejects.toMatchObject({
      name: 'McpTestError',
      code: 1001,
      message: 'Out of paper',
      data: { tray: 2 },
    });
  });

  it('names a question that has no answer', async () => {
    await expect((await start()).client.callTool('publish')).rejects.toThrow('"Publish?"');
  });

  it('has its output checked', async () => {
    await expect((await start()).client.callTool('miscount')).rejects.toThrow('.pages: must be');
  });

  it('is cancelled when the wait times out', async () => {
    const { client, jobs } = await start({ taskTimeoutMs: 200 });
    await expect(client.callTool('hang')).rejects.toThrow(
      /^The task of hang is still working.* after the 200 ms of "taskTimeoutMs"$/,
    );
    await expect(jobs.aborted).resolves.toBeDefined();
  });

  it('is no longer polled once the module has closed', async () => {
    const { client, module } = await start();
    const call = client.callTool('hang').catch((error: Error) => error.message);
    while (client.taskUpdates.at(-1)?.statusMessage !== 'Stuck') await new Promise(setImmediate);
    await module.close();
    expect(await call).toMatch(/closed|shutting down|interrupted/);
  });
});
