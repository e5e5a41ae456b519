import {
  Inject,
  Injectable,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  McpCancelledError,
  McpInvoker,
  McpUnavailableError,
  type McpRunOutcome,
} from '../../core/index.js';
import { warnOf } from '../log.js';
import { TASK_SETTINGS, type TaskSettings } from '../options.js';
import { TaskChanges } from '../records/task-changes.js';
import { jobIdOf, taskIdOf, type TaskRecord, type TaskWork } from '../records/task-record.js';
import { TaskRecords, type Transition } from '../records/task-records.js';
import { checkpoint, claim, finish, heldBy, recover, report } from '../records/transitions.js';
import { ProgressWriter } from './progress-writer.js';
import { TaskQueue } from './task-queue.js';

/** How long a run waits for a store that is down, and how long once a shutdown's grace is over. */
const PATIENCE_MS = 60_000;
const LAST_PATIENCE_MS = 2000;

/** Runs the jobs that the runner delivers. It is safe to deliver one twice, or late. */
@Injectable()
export class TaskExecutor implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly jobs = new Map<Promise<void>, AbortController>();
  private phase: 'new' | 'started' | 'closing' = 'new';
  private lastWriteAt = Infinity;

  constructor(
    @Inject(TASK_SETTINGS) private readonly settings: TaskSettings,
    @Inject(McpInvoker) private readonly invoker: McpInvoker,
    @Inject(TaskRecords) private readonly records: TaskRecords,
    @Inject(TaskChanges) private readonly changes: TaskChanges,
    @Inject(TaskQueue) private readonly queue: TaskQueue,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    this.phase = 'started';
    await this.queue.runner.start({
      concurrency: this.settings.concurrency,
      run: (jobId) => this.accept(jobId),
      lost: (jobId) => this.lost(jobId),
    });
  }

  /** Waits until every outcome is stored, while the store still has its connection. */
  async onModuleDestroy(): Promise<void> {
    if (this.phase !== 'started') return;
    this.phase = 'closing';
    const stopped = this.queue.runner.stop().catch(warnOf('Stopping the TaskRunner'));
    await this.invoker.drain();
    this.lastWriteAt = Date.now() + LAST_PATIENCE_MS;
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
    const record = await this.persist(taskIdOf(jobId), (found) =>
      jobIdOf(found) === jobId ? recover(found, this.settings.maxAttempts) : undefined,
    );
    await this.queue.ensure(record);
  }

  private async runJob(jobId: string, controller: AbortController): Promise<void> {
    const { maxAttempts } = this.settings;
    const id = taskIdOf(jobId);
    const run = randomUUID();
    let record = await this.persist(id, (found) => {
      // It is already held if the store took the claim and then failed to say so.
      if (jobIdOf(found) !== jobId || heldBy(found, run)) return undefined;
      const claimed = claim(found, run);
      if (!claimed) return recover(found, maxAttempts);
      // Left unclaimed, it has not begun, and so can run elsewhere even if it is not idempotent.
      return this.phase === 'closing' ? recover(found, maxAttempts) : claimed;
    });
    const held = heldBy(record, run);
    if (record && held) {
      const outcome = await this.execute(record, held.work, run, controller);
      if (!outcome) return;
      record = await this.persist(id, (found) => finish(found, run, outcome, maxAttempts));
    }
    if (record && jobIdOf(record) !== jobId) await this.queue.ensure(record);
  }

  /** Gives nothing if the task expired meanwhile. */
  private async execute(
    { id, expiresAt }: TaskRecord,
    { call, request }: TaskWork,
    run: string,
    controller: AbortController,
  ): Promise<McpRunOutcome | undefined> {
    let expired = false;
    const expire = (): void => {
      expired = true;
      controller.abort();
    };
    const expiry = setTimeout(expire, Math.max(1, expiresAt - Date.now())).unref();
    const abortUnlessHeld = (record: TaskRecord | undefined): void => {
      if (!heldBy(record, run)) controller.abort();
    };
    const unwatch = this.changes.watch(id, () => this.records.find(id).then(abortUnlessHeld));
    const progress = new ProgressWriter((message) =>
      this.records.change(id, (found) => report(found, run, message)).then(abortUnlessHeld),
    );
    const outcome = await this.invoker.run(call, {
      // Not the task's id, which can be a secret and would reach logs.
      id: run,
      request,
      signal: controller.signal,
      onProgress: (each) => progress.report(each),
      onCheckpoint: async (next) => {
        abortUnlessHeld(await this.persist(id, (found) => checkpoint(found, run, next)));
        if (controller.signal.aborted) throw new McpCancelledError();
      },
    });
    progress.close();
    unwatch();
    clearTimeout(expiry);
    return expired ? undefined : outcome;
  }

  /** A change that outlasts a short outage of the store. */
  private async persist(id: string, transition: Transition): Promise<TaskRecord | undefined> {
    const deadline = Date.now() + PATIENCE_MS;
    for (let failures = 0; ; failures++) {
      try {
        return await this.records.change(id, transition);
      } catch (error) {
        if (Date.now() >= Math.min(deadline, this.lastWriteAt)) throw error;
        if (failures === 0) warnOf('Storing a task, which will be tried again,')(error);
        await sleep(Math.min(50 * 2 ** failures, 1000));
      }
    }
  }
}
