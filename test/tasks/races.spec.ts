import { until } from '../support/events.js';
import { replicas } from './replicas.js';
import { tasksAt, textOf } from './support.js';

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
    const { apps, tasks, seen, store, runner, asked } = await replicas();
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
