import { jest } from '@jest/globals';
import { until } from '../support/events.js';
import { replicas } from './replicas.js';
import { tasksAt, textOf } from './support.js';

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

describe('the log of an outage', () => {
  afterEach(() => void jest.restoreAllMocks());

  const linesOf = ({ logs }: { logs: string[] }, step: string) =>
    logs.filter((line) => line.startsWith(`warn: ${step}`));

  it('has one line for many tasks, and later says how many it left out', async () => {
    const { apps, tasks, runner } = await replicas();
    const ids = await Promise.all([1, 2, 3].map((n) => tasks.start('double', { n })));
    const lines = () => linesOf(apps[1]!, "Checking a task's job");
    const now = Date.now();
    const clock = jest.spyOn(Date, 'now').mockReturnValue(now);
    runner.down = true;
    for (const id of ids) await tasks.get(id);
    expect(lines()).toEqual([expect.stringContaining('The queue is down')]);

    clock.mockReturnValue(now + 10_000);
    await tasks.get(ids[0]!);
    expect(lines().slice(1)).toEqual([expect.stringContaining('2 more')]);
  });

  it('is not silenced by another app in the process', async () => {
    const { apps, tasks, runner } = await replicas();
    const id = await tasks.start('double', { n: 1 });
    runner.down = true;
    for (const app of apps) await tasksAt(app).get(id);
    expect(linesOf(apps[1]!, "Checking a task's job")).toHaveLength(2);
  });

  it("leaves out a task's id that the store's error holds", async () => {
    const { apps, tasks, store, runner } = await replicas();
    const id = await tasks.start('double', { n: 1 });
    const replace = store.replace.bind(store);
    store.replace = async (record) => {
      store.replace = replace;
      throw Object.assign(new Error(`Row ${record.id} is locked`), { parameters: [record.id] });
    };
    await runner.deliver();
    expect(linesOf(apps[1]!, 'Storing a task')).toEqual([expect.stringContaining('is locked')]);
    expect(apps[1]!.logs.join()).not.toContain(id);
  });
});
