import { readFileSync } from 'node:fs';
import { McpTasksModule, type McpTasksOptions } from 'nestjs-mcp-modules/tasks';
import { startApp, type RunningApp } from '../support/app.js';
import { until } from '../support/events.js';
import { jobs } from './jobs.js';
import { backends, tasksAt, textOf, YES } from './support.js';

let apps: RunningApp[] = [];
afterEach(() => Promise.all(apps.splice(0).map((app) => app.close())));

/** Two replicas. Clients talk to the second, and jobs go to the first unless a test says otherwise. */
async function replicas(options?: McpTasksOptions, shutdownGraceMs = 10) {
  const { Jobs, seen } = jobs();
  const { store, runner, providers } = backends();
  const start = () =>
    startApp({
      mcp: { shutdownGraceMs },
      imports: [McpTasksModule.forRoot(options)],
      providers: [Jobs, ...providers],
    });
  apps = [await start(), await start()];
  const tasks = tasksAt(apps[1]!);

  async function begin(tool: string) {
    const before = seen.runs.length;
    const id = await tasks.start(tool);
    const job = runner.deliver();
    await until(() => seen.runs.length > before);
    return { id, job, ctx: seen.runs.at(-1)! };
  }
  async function asked() {
    const id = await tasks.start('refund');
    await runner.deliver();
    return { id, yes: { [Object.keys((await tasks.get(id)).inputRequests)[0]!]: YES } };
  }
  return { tasks, seen, store, runner, begin, asked };
}

describe('races', () => {
  it('never changes a final status', async () => {
    const { tasks, store, runner } = await replicas();
    for (let round = 0; round < 20; round++) {
      const id = await tasks.start('double', { n: 1 });
      const late = new Promise((resolve) => setTimeout(resolve, round % 10));
      await Promise.all([tasks.cancel(id), late.then(() => runner.deliver()), tasks.cancel(id)]);
      const statuses = store.writes.filter((each) => each.id === id).map((r) => r.state.status);
      expect(statuses.join(' ')).toMatch(/^(working )+(completed|cancelled)$/);
    }
  });

  it('leaves a completed task alone, whatever comes late', async () => {
    const { tasks, runner, asked } = await replicas();
    const { id, yes } = await asked();
    await tasks.update(id, yes);
    await runner.deliver();
    const done = await tasks.get(id);
    expect(done.status).toBe('completed');
    expect((await tasks.cancel(id)).result.resultType).toBe('complete');
    await tasks.update(id, yes);
    for (const job of runner.jobs)
      await Promise.all([runner.deliver(job), runner.workers[0]!.lost(job)]);
    expect(await tasks.get(id)).toEqual(done);
  });

  it('resumes once for a repeated update', async () => {
    const { tasks, seen, store, runner, asked } = await replicas();
    const { id, yes } = await asked();
    const before = store.writes.length;
    const clients = [tasks, tasksAt(apps[0]!)];
    await Promise.all(Array.from({ length: 10 }, (_, at) => clients[at % 2]!.update(id, yes)));
    expect(store.writes).toHaveLength(before + 1);
    expect(runner.jobs.size).toBe(2);
    for (const job of runner.jobs) await runner.deliver(job);
    expect(textOf(await tasks.get(id))).toBe('refunded');
    expect(seen.effects).toBe(1);
  });

  it('cancels across replicas, and a late report or result does not revive the task', async () => {
    const { tasks, seen, store, begin } = await replicas();
    const { id, job, ctx } = await begin('held');
    // This report reads the task while it is working, and writes once it has been cancelled.
    const replace = store.replace.bind(store);
    let lateWrite!: Promise<boolean>;
    store.replace = (record) => {
      store.replace = replace;
      return (lateWrite = tasks.cancel(id).then(() => replace(record)));
    };
    ctx.progress(1, { message: 'late' });
    await job;
    expect(ctx.signal.aborted).toBe(true);
    expect(await lateWrite).toBe(false);
    ctx.progress(2, { message: 'later' });
    seen.gate.open();
    const task = await tasks.get(id);
    expect([task.status, task.statusMessage]).toEqual(['cancelled', undefined]);
  });

  it('coalesces progress, and tells a listener on another replica the latest', async () => {
    const { tasks, store, begin } = await replicas();
    const { id, ctx } = await begin('held');
    const stream = await tasks.listen(id);
    const before = store.writes.length;
    for (let row = 1; row <= 1000; row++) ctx.progress(row, { message: `row ${row}` });
    await until(async () => (await stream.next()).params.statusMessage === 'row 1000');
    expect(store.writes.length - before).toBe(2);
    await stream.close();
  });
});

describe('a run that is cut short', () => {
  it('is begun again if idempotent, with its once results, and the old run cannot write', async () => {
    const { tasks, seen, runner, begin } = await replicas();
    const { id, job, ctx } = await begin('repeatable');
    await runner.deliver(runner.last, 1);
    await job;
    expect(ctx.signal.aborted).toBe(true);
    seen.gate.open();
    await runner.deliver(runner.last, 1);
    expect(textOf(await tasks.get(id))).toBe('run 2');
    expect(seen.effects).toBe(1);
  });

  it.each(['run', 'lost'] as const)('fails otherwise, told by %s', async (how) => {
    const { tasks, seen, runner, begin } = await replicas();
    const { id } = await begin('held');
    await runner.workers[1]![how](runner.last);
    expect((await tasks.get(id)).error.message).toMatch(/interrupted.*not run again/);
    expect(seen.runs).toHaveLength(1);
  });

  it('fails after maxAttempts', async () => {
    const { tasks, runner, begin } = await replicas({ maxAttempts: 1 });
    const { id } = await begin('repeatable');
    await runner.deliver(runner.last, 1);
    expect((await tasks.get(id)).error.message).toContain('limit of 1 (maxAttempts)');
  });

  it('is handed on or failed by a shutdown', async () => {
    const { tasks, seen, runner, begin } = await replicas();
    const [plain, repeatable] = [await begin('held'), await begin('repeatable')];
    await apps.shift()!.close();
    expect((await tasks.get(plain.id)).status).toBe('failed');
    await expect(runner.deliver()).rejects.toThrow('shutting down');
    seen.gate.open();
    await runner.deliver(runner.last, 1);
    expect(textOf(await tasks.get(repeatable.id))).toBe('run 3');
  });

  it("is not one that ends within a shutdown's grace", async () => {
    const { tasks, seen, runner, begin } = await replicas({}, 20_000);
    const { id } = await begin('held');
    runner.stop = async () => void setTimeout(seen.gate.open, 20);
    await apps.shift()!.close();
    expect(textOf(await tasks.get(id))).toBe('run 1');
  });
});

describe('outages', () => {
  it('acknowledges and keeps no task that could not be queued', async () => {
    const { tasks, store, runner } = await replicas();
    runner.down = true;
    expect((await tasks.call('held')).error.message).toBe('The queue is down');
    expect(await store.get(store.writes[0]!.id)).toBeUndefined();
  });

  it.each(['update', 'get', 'listen'] as const)(
    'queues a resumed task at the next %s',
    async (look) => {
      const { tasks, runner, asked } = await replicas();
      const { id, yes } = await asked();
      runner.down = true;
      expect((await tasks.update(id, yes)).error.message).toBe('The queue is down');
      expect((await tasks.get(id)).status).toBe('working');
      runner.down = false;
      await (look === 'update' ? tasks.update(id, yes) : tasks[look](id));
      await until(() => runner.jobs.size === 2);
      await runner.deliver();
      expect(textOf(await tasks.get(id))).toBe('refunded');
    },
  );

  it('gives a new job to a task that was lost before it began', async () => {
    const { tasks, runner } = await replicas();
    const id = await tasks.start('double', { n: 1 });
    await runner.workers[0]!.lost(runner.last);
    expect(runner.jobs.size).toBe(2);
    await runner.deliver();
    expect((await tasks.get(id)).status).toBe('completed');
  });

  it('keeps an outcome until the store is back', async () => {
    const { tasks, seen, store, begin } = await replicas();
    const { id, job } = await begin('held');
    store.down = true;
    seen.gate.open();
    await until(() => store.refused >= 2);
    store.down = false;
    await job;
    expect(textOf(await tasks.get(id))).toBe('run 1');
  });

  it('runs a task whose claim was stored, although the reply was lost', async () => {
    const { tasks, store, runner } = await replicas();
    const id = await tasks.start('double', { n: 1 });
    const replace = store.replace.bind(store);
    store.replace = async (record) => {
      store.replace = replace;
      await replace(record);
      throw new Error('Connection reset');
    };
    await runner.deliver();
    expect((await tasks.get(id)).status).toBe('completed');
  });
});

describe('a stored record', () => {
  const sample = () => ({
    ...JSON.parse(readFileSync(new URL('./samples/record-1.json', import.meta.url), 'utf8')),
    expiresAt: Date.now() + 60_000,
  });

  it('of format 1 is opened, answered and completed', async () => {
    const { tasks, store, runner } = await replicas();
    const { id } = sample();
    await store.create(sample());
    expect(Object.keys((await tasks.get(id)).inputRequests)).toEqual(['1-second']);
    await tasks.update(id, { '1-second': { action: 'accept', content: { name: 'Byron' } } });
    await runner.deliver();
    expect(textOf(await tasks.get(id))).toBe('Ada Byron');
  });

  it('of another format is refused', async () => {
    const { tasks, store } = await replicas();
    await store.create({ ...sample(), format: 2 });
    expect((await tasks.cancel(sample().id)).error.message).toContain('another version');
  });
});
