import {
  Inject,
  Injectable,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { McpCatalogue, McpInvoker, McpUnavailableError } from '../../core/index.js';
import { TASK_SETTINGS, type TaskSettings } from '../options.js';
import { jobIdOf, taskIdOf } from '../records/task-record.js';
import { claim, finish, heldBy, recover, release } from '../records/transitions.js';
import { TaskLog } from '../task-log.js';
import { PatientWriter } from './patient-writer.js';
import { TaskInvoker } from './task-invoker.js';
import { TaskQueue } from './task-queue.js';

/** Runs the jobs that the runner delivers. It is safe to deliver one twice, or late. */
@Injectable()
export class TaskExecutor implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly jobs = new Map<Promise<void>, AbortController>();
  private phase: 'new' | 'started' | 'closing' = 'new';

  constructor(
    @Inject(TASK_SETTINGS) private readonly settings: TaskSettings,
    @Inject(McpInvoker) private readonly invoker: McpInvoker,
    @Inject(McpCatalogue) private readonly catalogue: McpCatalogue,
    @Inject(TaskInvoker) private readonly taskInvoker: TaskInvoker,
    @Inject(PatientWriter) private readonly writer: PatientWriter,
    @Inject(TaskQueue) private readonly queue: TaskQueue,
    @Inject(TaskLog) private readonly log: TaskLog,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    this.phase = 'started';
    await this.queue.runner.start({
      concurrency: this.settings.concurrency,
      servers: this.catalogue.servers().map(({ name }) => name),
      run: (jobId) => this.accept(jobId),
      lost: (jobId) => this.lost(jobId),
    });
  }

  /** Waits until every outcome is stored, while the store still has its connection. */
  async onModuleDestroy(): Promise<void> {
    if (this.phase !== 'started') return;
    this.phase = 'closing';
    const stopped = this.queue.runner
      .stop()
      .catch((error) => this.log.failed('Stopping the TaskRunner', error));
    await this.invoker.drain();
    this.writer.hurry();
    for (const controller of this.jobs.values()) controller.abort();
    await Promise.allSettled([stopped, ...this.jobs.keys()]);
  }

  private async accept(jobId: string): Promise<void> {
    if (this.phase === 'closing') throw new McpUnavailableError('The server is shutting down.');
    const controller = new AbortController();
    const job = this.runJob(jobId, controller);
    this.jobs.set(job, controller);
    await job.finally(() => this.jobs.delete(job));
  }

  private async lost(jobId: string): Promise<void> {
    const record = await this.writer.change(taskIdOf(jobId), (found) =>
      jobIdOf(found) === jobId ? recover(found, this.settings.maxAttempts) : undefined,
    );
    await this.queue.ensure(record);
  }

  private async runJob(jobId: string, controller: AbortController): Promise<void> {
    const { maxAttempts } = this.settings;
    const id = taskIdOf(jobId);
    const run = randomUUID();
    let record = await this.writer.change(id, (found) => {
      // It is already held if the store took the claim and then failed to say so.
      if (jobIdOf(found) !== jobId || heldBy(found, run)) return undefined;
      const claimed = claim(found, run);
      if (!claimed) return recover(found, maxAttempts);
      // Left unclaimed, it has not begun, and so can run elsewhere even if it is not idempotent.
      return this.phase === 'closing' ? recover(found, maxAttempts) : claimed;
    });
    const held = heldBy(record, run);
    if (held && this.phase === 'closing') {
      // The shutdown came while the claim was stored, and waits only for the runs that had begun.
      record = await this.writer.change(id, (found) => release(found, run));
    } else if (record && held) {
      const outcome = await this.taskInvoker.invoke(record, held.work, run, controller);
      if (!outcome) return;
      record = await this.writer.change(id, (found) => finish(found, run, outcome, maxAttempts));
    }
    if (record && jobIdOf(record) !== jobId) await this.queue.ensure(record);
  }
}
