import { Client } from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { McpTasksModule, type McpTasksOptions } from 'nestjs-mcp-modules/tasks';
import { ACCEPT } from '../support/answering.js';
import { ADAPTERS, startApp, type RunningApp } from '../support/app.js';
import { CLIENTS, connect } from '../support/clients.js';
import { openSession, until } from '../support/events.js';
import { callTool, MODERN, rpc } from '../support/wire.js';
import { jobs } from './jobs.js';
import { CAPABILITIES, EXTENSION, tasksAt, textOf } from './support.js';

describe.each(ADAPTERS)('tasks on %s', (adapter) => {
  let app: RunningApp;
  afterEach(() => app.close());

  async function start(options?: McpTasksOptions) {
    const { Jobs, seen } = jobs();
    const imports = [McpTasksModule.forRoot(options)];
    app = await startApp({ adapter, mcp: { shutdownGraceMs: 10 }, imports, providers: [Jobs] });
    return { tasks: tasksAt(app), seen };
  }

  it('gives a task the result that every other client gets from a plain call', async () => {
    const { tasks } = await start();
    const task = await tasks.settled(await tasks.start('double', { n: 2 }));
    expect(task).toMatchObject({ status: 'completed', ttlMs: 90_000, pollIntervalMs: 20 });
    expect(task.result.structuredContent).toEqual({ doubled: 4 });
    const { content, structuredContent } = task.result;
    for (const kind of CLIENTS) {
      const client = await connect(kind, app.url);
      const plain = await client.callTool({ name: 'double', arguments: { n: 2 } });
      expect(plain).toMatchObject({ content, structuredContent });
      await client.close();
    }
  });

  it("serves the official client's extension", async () => {
    await start();
    const tasks = new TasksClientExtension();
    const client = new Client(
      { name: 'test-client', version: '1.0.0' },
      {
        capabilities: { elicitation: {} },
        versionNegotiation: { mode: { pin: MODERN } },
        extensions: [tasks],
      },
    );
    await connect('2.x, 2026-07-28', app.url, { client });
    const idOf = async (name: string) => ((await tasks.callTool({ name })) as any).task.taskId;

    const refund = await idOf('refund');
    const done = await tasks.waitFor(refund, {
      pollIntervalMs: 10,
      onUpdate: async (task) => {
        if (task.status !== 'input_required') return;
        await tasks.update(refund, { [Object.keys(task.inputRequests)[0]!]: ACCEPT as any });
      },
    });
    expect(textOf(done)).toBe('refunded');

    const held = await idOf('held');
    await tasks.cancel(held);
    expect((await tasks.get(held)).status).toBe('cancelled');
    await client.close();
  });

  it('offers a 2025 client no tasks, whatever it declares', async () => {
    await start();
    const session = await openSession(app.url, { capabilities: CAPABILITIES });
    const { result } = await callTool(app.url, 'double', { n: 1 }, session);
    expect(result.structuredContent).toEqual({ doubled: 2 });
    expect((await rpc(app.url, 'tasks/get', { taskId: 'x' }, session)).error.code).toBe(-32601);
    expect((await callTool(app.url, 'broken', { protocol: true }, session)).error.code).toBe(
      -32021,
    );
  });

  it('names the extension to a client that lacks it', async () => {
    await start();
    for (const { error } of [
      await callTool(app.url, 'broken', { protocol: true }),
      await rpc(app.url, 'tasks/get', { taskId: 'x' }),
      await rpc(app.url, 'subscriptions/listen', { notifications: { taskIds: ['x'] } }),
    ]) {
      const data = { requiredCapabilities: { extensions: { [EXTENSION]: {} } } };
      expect(error).toMatchObject({ code: -32021, data });
    }
  });

  it('fails on a protocol error, and completes with a masked or timed-out one', async () => {
    const { tasks } = await start();
    expect(await tasks.settled(await tasks.start('broken', { protocol: true }))).toMatchObject({
      status: 'failed',
      error: { code: -31000, message: 'No stock', data: { sku: 1 } },
    });
    const masked = await tasks.settled(await tasks.start('broken', { protocol: false }));
    expect(masked).toMatchObject({ status: 'completed', result: { isError: true } });
    expect(JSON.stringify(masked)).not.toContain('secret');
    expect(textOf(await tasks.settled(await tasks.start('overdue')))).toContain('timed out');
  });

  it('takes answers in parts, and asks again under a new key', async () => {
    const { tasks } = await start();
    const named = (name: unknown) => ({ action: 'accept', content: { name } });
    const id = await tasks.start('pair');
    const [first, second] = Object.keys((await tasks.settled(id)).inputRequests) as [
      string,
      string,
    ];

    expect((await tasks.update(id, undefined)).error.message).toContain('"inputResponses"');
    expect((await tasks.update(id, { [first]: 'Ada' })).error.code).toBe(-32602);
    await tasks.update(id, { [first]: named('Ada'), unknown: named('x') });
    expect(Object.keys((await tasks.get(id)).inputRequests)).toEqual([second]);

    await tasks.update(id, { [first]: named('Eve'), [second]: named({}) });
    const again = Object.keys((await tasks.settled(id)).inputRequests);
    expect(again).toHaveLength(1);
    expect([first, second]).not.toContain(again[0]);

    await tasks.update(id, { [second]: named('Stale') });
    await tasks.update(id, { [again[0]!]: named('Byron') });
    expect(textOf(await tasks.settled(id))).toBe('Ada Byron');
  });

  it('asks first and becomes a task afterwards, with its answers and once results', async () => {
    const { tasks, seen } = await start();
    const { inputRequests, requestState } = (await tasks.call('later')).result;
    const inputResponses = { [Object.keys(inputRequests)[0]!]: ACCEPT };
    const { result } = await tasks.send('tools/call', {
      name: 'later',
      inputResponses,
      requestState,
    });
    expect(result.resultType).toBe('task');
    expect(textOf(await tasks.settled(result.taskId))).toBe('effect 1');
    expect(seen.effects).toBe(1);
  });

  it('becomes a task even if the method catches it, and not for a client without', async () => {
    const { tasks } = await start();
    expect(textOf(await tasks.settled(await tasks.start('swallowing')))).toBe('went on');
    expect(textOf(await callTool(app.url, 'swallowing'))).toBe('went on');
  });

  it('sends listeners the task, its progress and its end', async () => {
    const { tasks, seen } = await start();
    const id = await tasks.start('held');
    await until(() => seen.runs.length);
    const stream = await tasks.listen(id, 'unknown');
    expect((await stream.next()).params.notifications).toEqual({ taskIds: [id] });
    expect(await stream.next()).toMatchObject({
      method: 'notifications/tasks',
      params: { taskId: id, status: 'working' },
    });
    seen.runs[0]!.progress(1, { total: 4 });
    expect((await stream.next()).params.statusMessage).toBe('1 of 4');
    seen.gate.open();
    expect(textOf((await stream.next()).params)).toBe('run 1');
    await stream.close();
  });

  it('runs no more at once than it may, and never begins a cancelled task', async () => {
    const { tasks, seen } = await start({ concurrency: 2 });
    const ids = [];
    for (let count = 0; count < 4; count++) ids.push(await tasks.start('held'));
    await tasks.cancel(ids[2]!);
    expect(seen.runs).toHaveLength(2);
    seen.gate.open();
    expect(textOf(await tasks.settled(ids[3]!))).toBe('run 3');
  });

  it.each([
    ['maxTasks', 1],
    ['maxBytes', 1000],
  ])('refuses a task past %s, and keeps those it has', async (bound, limit) => {
    const { tasks } = await start({ [bound]: limit });
    const id = await tasks.start('held');
    expect((await tasks.call('held')).error.message).toContain(`limit of ${limit} (${bound})`);
    expect((await tasks.get(id)).status).toBe('working');
  });

  it('aborts and forgets a task at the end of its TTL, which makes room', async () => {
    const { tasks, seen } = await start({ ttlMs: 1000, maxTasks: 1 });
    const taskId = await tasks.start('repeatable');
    await until(() => seen.runs[0]?.signal.aborted);
    await until(async () => (await tasks.send('tasks/get', { taskId })).error?.code === -32602);
    expect(seen.runs).toHaveLength(1);
    await tasks.start('double', { n: 1 });
  });
});
