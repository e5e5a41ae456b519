import { replicas } from './replicas.js';
import { textOf } from './support.js';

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
    const { apps, tasks, seen, runner, begin } = await replicas();
    const [plain, repeatable] = [await begin('held'), await begin('repeatable')];
    await apps.shift()!.close();
    expect((await tasks.get(plain.id)).status).toBe('failed');
    await expect(runner.deliver()).rejects.toThrow('shutting down');
    seen.gate.open();
    await runner.deliver(runner.last, 1);
    expect(textOf(await tasks.get(repeatable.id))).toBe('run 3');
  });

  it('is handed on unbegun if the shutdown comes while it is claimed', async () => {
    const { apps, tasks, seen, store, runner } = await replicas();
    const id = await tasks.start('held');
    const replace = store.replace.bind(store);
    const stopped = new Promise<void>((resolve) => (runner.stop = async () => resolve()));
    let closed: Promise<void> | undefined;
    store.replace = async (record) => {
      closed ??= apps.shift()!.close();
      await stopped;
      return replace(record);
    };
    await runner.deliver();
    await closed;
    expect((await tasks.get(id)).status).toBe('working');
    seen.gate.open();
    await runner.deliver(runner.last, 1);
    expect(textOf(await tasks.get(id))).toBe('run 1');
  });

  it("is not one that ends within a shutdown's grace", async () => {
    const { apps, tasks, seen, runner, begin } = await replicas({}, 20_000);
    const { id } = await begin('held');
    runner.stop = async () => void setTimeout(seen.gate.open, 20);
    await apps.shift()!.close();
    expect(textOf(await tasks.get(id))).toBe('run 1');
  });
});
