import { readFileSync } from 'node:fs';
import { replicas } from './replicas.js';
import { textOf } from './support.js';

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
