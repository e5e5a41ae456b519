import { Inject, Injectable } from '@nestjs/common';
import { McpCancelledError, McpInvoker, type McpRunOutcome } from '../../core/index.js';
import { TaskChanges } from '../records/task-changes.js';
import type { TaskRecord, TaskWork } from '../records/task-record.js';
import { TaskRecords } from '../records/task-records.js';
import { checkpoint, heldBy, report } from '../records/transitions.js';
import { TaskLog } from '../task-log.js';
import { PatientWriter } from './patient-writer.js';
import { ProgressWriter } from './progress-writer.js';

/** Runs the method of a claimed task, and aborts it once the run no longer holds the task. */
@Injectable()
export class TaskInvoker {
  constructor(
    @Inject(McpInvoker) private readonly invoker: McpInvoker,
    @Inject(TaskRecords) private readonly records: TaskRecords,
    @Inject(TaskChanges) private readonly changes: TaskChanges,
    @Inject(PatientWriter) private readonly writer: PatientWriter,
    @Inject(TaskLog) private readonly log: TaskLog,
  ) {}

  /** Gives nothing if the task expired meanwhile. */
  async invoke(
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
    const progress = new ProgressWriter(
      (message) =>
        this.records.change(id, (found) => report(found, run, message)).then(abortUnlessHeld),
      this.log,
    );
    const outcome = await this.invoker.run(call, {
      // Not the task's id, which can be a secret and would reach logs.
      id: run,
      request,
      signal: controller.signal,
      onProgress: (each) => progress.report(each),
      onCheckpoint: async (next) => {
        abortUnlessHeld(await this.writer.change(id, (found) => checkpoint(found, run, next)));
        if (controller.signal.aborted) throw new McpCancelledError();
      },
    });
    progress.close();
    unwatch();
    clearTimeout(expiry);
    return expired ? undefined : outcome;
  }
}
