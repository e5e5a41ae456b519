import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { describeWith } from '../support/programs.js';
import { tasksAt } from '../tasks/support.js';
import { useRedis } from './support.js';

const script = fileURLToPath(new URL('child.js', import.meta.url));

describeWith('redis-server', 'a process on Redis', (program) => {
  const site = useRedis(program);
  let started: ChildProcess | undefined;
  afterEach(() => void started?.kill('SIGKILL'));

  async function start(tasks = true) {
    const child = spawn(process.execPath, [script, JSON.stringify({ url: site.redis.url, tasks })]);
    started = child;
    let stderr = '';
    child.stderr.on('data', (chunk) => (stderr += chunk));
    const exited = once(child, 'close');
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    async function next(): Promise<string> {
      const { done, value } = await lines.next();
      if (done) throw new Error(`The process ended early:\n${stderr}`);
      return value;
    }
    const { url, bullmq } = JSON.parse(await next());

    async function beginTask() {
      await tasksAt({ url }).start('held');
      expect(await next()).toBe('running');
    }

    async function expectCleanExit(meanwhile?: () => unknown) {
      child.stdin.end();
      expect(await next()).toBe('closing');
      await meanwhile?.();
      expect([await next(), await exited, stderr]).toEqual(['closed', [0, null], '']);
    }
    return { bullmq, beginTask, expectCleanExit };
  }

  it.each([false, true])('loads BullMQ only with McpTasksModule (%s), and exits', async (tasks) => {
    const app = await start(tasks);
    expect(app.bullmq).toBe(tasks);
    await app.expectCleanExit();
  });

  describe.each([
    ['killed', () => site.redis.kill()],
    ['silent', () => site.redis.signal('SIGSTOP')],
  ])('exits when closed, with Redis %s', (_, outage) => {
    it('since before the boot', async () => {
      await outage();
      await (await start()).expectCleanExit();
    });

    it('while a task runs', async () => {
      const app = await start();
      await app.beginTask();
      await outage();
      await app.expectCleanExit();
    });

    it('during the shutdown', async () => {
      const app = await start();
      await app.beginTask();
      await app.expectCleanExit(outage);
    });
  });
});
