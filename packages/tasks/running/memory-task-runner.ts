import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { McpUnavailableError } from '../../core/index.js';
import type { TaskLog } from '../task-log.js';
import { TaskRunner, type TaskWorker } from './task-runner.js';

/** The queue of one process. A job that fails is dropped, and the next look at its task adds it again. */
export class MemoryTaskRunner extends TaskRunner {
  private readonly waiting = new Set<string>();
  private readonly running = new Set<string>();
  private wake: (() => void) | undefined;
  private stopped = false;

  constructor(private readonly log: TaskLog) {
    super();
  }

  start(worker: TaskWorker): Promise<void> {
    const outsideAnyRequest = AsyncLocalStorage.snapshot();
    // On a later turn, so that the reply which announces a task goes out before its work begins.
    // The global `setImmediate` would never get there under a test's fake timers.
    this.wake = () => void outsideAnyRequest(() => nextTurn().then(() => this.handOut(worker)));
    this.wake();
    return Promise.resolve();
  }

  enqueue(jobId: string): Promise<void> {
    if (this.running.has(jobId) || this.waiting.has(jobId)) return Promise.resolve();
    if (this.stopped) {
      return Promise.reject(new McpUnavailableError('The server is shutting down. Try again.'));
    }
    this.waiting.add(jobId);
    this.wake?.();
    return Promise.resolve();
  }

  stop(): Promise<void> {
    this.stopped = true;
    return Promise.resolve();
  }

  private handOut(worker: TaskWorker): void {
    for (const jobId of this.waiting) {
      if (this.stopped || this.running.size >= worker.concurrency) return;
      this.waiting.delete(jobId);
      this.running.add(jobId);
      void worker
        .run(jobId)
        .catch((error) => this.log.failed("A task's job", error))
        .finally(() => {
          this.running.delete(jobId);
          this.wake?.();
        });
    }
  }
}
