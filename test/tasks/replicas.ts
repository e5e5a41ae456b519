import { McpTasksModule, type McpTasksOptions } from 'nestjs-mcp-modules/tasks';
import { ACCEPT } from '../support/answering.js';
import { startApp, type RunningApp } from '../support/app.js';
import { until } from '../support/events.js';
import { backends } from './backends.js';
import { jobs } from './jobs.js';
import { tasksAt } from './support.js';

let apps: RunningApp[] = [];
afterEach(() => Promise.all(apps.splice(0).map((app) => app.close())));

/** Two replicas. Clients talk to the second, and jobs go to the first unless a test says otherwise. */
export async function replicas(options?: McpTasksOptions, shutdownGraceMs = 10) {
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
    return { id, yes: { [Object.keys((await tasks.get(id)).inputRequests)[0]!]: ACCEPT } };
  }
  return { apps, tasks, seen, store, runner, begin, asked };
}
