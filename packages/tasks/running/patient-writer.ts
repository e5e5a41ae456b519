import { Inject, Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskRecord } from '../records/task-record.js';
import { TaskRecords, type Transition } from '../records/task-records.js';
import { TaskLog } from '../task-log.js';

/** How long a run waits for a store that is down, and how long once a shutdown's grace is over. */
const PATIENCE_MS = 60_000;
const LAST_PATIENCE_MS = 2000;

/** Makes the changes that must outlast a short outage of the store. */
@Injectable()
export class PatientWriter {
  private lastWriteAt = Infinity;

  constructor(
    @Inject(TaskRecords) private readonly records: TaskRecords,
    @Inject(TaskLog) private readonly log: TaskLog,
  ) {}

  async change(id: string, transition: Transition): Promise<TaskRecord | undefined> {
    const deadline = Date.now() + PATIENCE_MS;
    for (let failures = 0; ; failures++) {
      try {
        return await this.records.change(id, transition);
      } catch (error) {
        if (Date.now() >= Math.min(deadline, this.lastWriteAt)) throw error;
        if (failures === 0) this.log.failed('Storing a task, which will be tried again,', error);
        await sleep(Math.min(50 * 2 ** failures, 1000));
      }
    }
  }

  /** For a shutdown: every change, also one that is already waiting, is soon given up. */
  hurry(): void {
    this.lastWriteAt = Date.now() + LAST_PATIENCE_MS;
  }
}
