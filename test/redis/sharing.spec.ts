import { Redis } from 'ioredis';
import { McpBus, McpNotifier, McpStore } from 'nestjs-mcp-modules';
import { openSession, sessionStream, until } from '../support/events.js';
import { describeWith } from '../support/programs.js';
import { rpc } from '../support/wire.js';
import { uri, useRedis } from './support.js';

describeWith('redis-server', 'replicas on one Redis', (program) => {
  const site = useRedis(program);

  it('share a store, whose entries expire', async () => {
    const one = (await site.replica()).app.get(McpStore);
    const two = (await site.replica()).app.get(McpStore);
    await one.set('empty', '', 60_000);
    expect([await two.get('empty'), await two.get('other')]).toEqual(['', undefined]);
    await two.delete('empty');
    expect(await one.get('empty')).toBeUndefined();

    const claims = [one, two, one, two].map((store) => store.setIfAbsent('claim', 'é', 60_000));
    expect((await Promise.all(claims)).filter(Boolean)).toHaveLength(1);
    await one.set('claim', 'brief', 20.5);
    await until(async () => (await two.get('claim')) === undefined);
  });

  it('share a bus, on which each subscription stands alone', async () => {
    const one = (await site.replica()).app.get(McpBus);
    const two = (await site.replica()).app.get(McpBus);
    const heard: string[] = [];
    const listener = (message: string) => void heard.push(message);
    await two.subscribe('news', () => {
      throw new Error('A faulty listener');
    });
    const leave = await two.subscribe('news', listener);
    await two.subscribe('news', listener);
    await one.publish('news', 'first');
    await until(() => heard.length > 0);
    leave();
    await one.publish('news', 'second');
    await until(() => heard.includes('second'));
    expect(heard).toEqual(['first', 'first', 'second']);
  });

  it("share a 2025 session's subscriptions", async () => {
    const [one, two] = [await site.replica(), await site.replica()];
    const session = await openSession(one.url);
    const stream = await sessionStream(two.url, session.headers);
    await rpc(one.url, 'resources/subscribe', { uri }, session);
    await one.app.get(McpNotifier).resourceUpdated(uri);
    expect((await stream.next()).params).toEqual({ uri });
    await stream.close();
  });

  it.each([
    ['prefix', () => ({ prefix: 'other' })],
    ['database', () => ({ url: `${site.redis.url}/1` })],
  ])('share nothing with a server of another %s', async (_, options) => {
    const [ours, theirs] = [await site.replica({ runTasks: false }), await site.replica(options())];
    await ours.app.get(McpStore).set('key', 'value', 60_000);
    expect(await theirs.app.get(McpStore).get('key')).toBeUndefined();

    const heard: string[] = [];
    await theirs.app.get(McpBus).subscribe('news', (message) => heard.push(message));
    await ours.app.get(McpBus).publish('news', 'ours');
    await theirs.app.get(McpBus).publish('news', 'theirs');
    await until(() => heard.length > 0);
    expect(heard).toEqual(['theirs']);

    const taskId = await ours.tasks.start('double', { n: 1 });
    await theirs.tasks.settled(await theirs.tasks.start('double', { n: 2 }));
    expect((await theirs.tasks.send('tasks/get', { taskId })).error.code).toBe(-32602);
    expect((await ours.tasks.get(taskId)).status).toBe('working');
  });

  it("take the settings of the app's client, and leave it open", async () => {
    const client = new Redis(site.redis.url, { keyPrefix: 'shop:' });
    try {
      const { app, tasks, close } = await site.replica({ client });
      await app.get(McpStore).set('key', 'value', 60_000);
      const task = await tasks.settled(await tasks.start('double', { n: 2 }));
      expect(task.result.structuredContent).toEqual({ doubled: 4 });
      await close();

      expect(await client.get('mcp:store:key')).toBe('value');
      const keys = await site.inspect((redis) => redis.keys('*'));
      expect(keys.filter((key) => !key.startsWith('shop:mcp:'))).toEqual([]);
    } finally {
      client.disconnect();
    }
  });
});
