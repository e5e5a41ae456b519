import { randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';
import { McpStore } from 'nestjs-mcp-modules';
import { McpRedisModule } from 'nestjs-mcp-modules/redis';
import { until } from '../support/events.js';
import { describeWith } from '../support/programs.js';
import { startRedis, type RunningRedis } from '../support/redis.js';
import { describeCallers, fillUp, useCallers } from '../tasks/callers.js';

describeWith('redis-server', 'callers who compete for tasks on Redis', (program) => {
  let server: RunningRedis;
  let redis: Redis;
  let prefix: string;
  beforeAll(async () => {
    server = await startRedis(program);
    redis = new Redis(server.url);
  });
  beforeEach(async () => {
    prefix = randomUUID();
    await redis.config('SET', 'maxmemory', '0');
    await redis.flushall();
  });
  afterAll(async () => {
    redis.disconnect();
    await server.close();
  });

  const start = useCallers(() => [McpRedisModule.forRoot({ url: server.url, prefix })]);
  describeCallers(start);

  it('have one share on all replicas', async () => {
    const [one, two] = [await start({ maxTasks: 8 }), await start({ maxTasks: 8 })];
    expect((await fillUp(one.user('ann'))).accepted).toBe(6);
    expect((await fillUp(two.user('ann'))).accepted).toBe(0);
  });

  const startImpatient = useCallers(() => [
    McpRedisModule.forRoot({ url: server.url, prefix, timeoutMs: 500 }),
  ]);
  it('lose no share to a task that was refused because Redis was slow', async () => {
    const { user } = await startImpatient({ maxTasks: 8 });
    await redis.call('CLIENT', 'PAUSE', 10_000, 'WRITE');
    const refused = await fillUp(user('ann')).finally(() => redis.call('CLIENT', 'UNPAUSE'));
    expect(refused.error.message).toContain('Redis is unavailable');
    expect((await fillUp(user('ann'))).accepted).toBe(6);
  });

  it('cannot fill a small Redis, with no option set', async () => {
    await redis.config('SET', 'maxmemory', '20000000');
    const { user, app } = await start({});
    const { error } = await fillUp(user('ann'), 'x'.repeat(500_000));
    expect(error.message).toContain('near the limit of 10000000 (maxBytes)');
    await user('bob').start('work', { label: 'x'.repeat(500_000) });
    expect(await app.get(McpStore).setIfAbsent('answer', 'used', 1000)).toBe(true);
  });

  it("begin the rounds anew before BullMQ's priorities run out", async () => {
    await redis.set(`${prefix}:queue:rounds:v1:present`, 2 ** 21 - 2);
    const { user, begun, next } = await start({ concurrency: 1 });
    for (const name of ['ann', 'ann', 'ann', 'ann', 'bob']) {
      await user(name).start('work', { label: name });
    }
    await until(() => begun.length === 1);
    expect(await next()).toBe('bob');
  });
});
