import { Injectable, Logger } from '@nestjs/common';
import { inspect } from 'node:util';

const QUIET_MS = 10_000;
const UUIDS = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;

/** Logs the failures that no client waits on. */
@Injectable()
export class TaskLog {
  private readonly logger = new Logger('McpTasksModule');
  private readonly steps = new Map<string, { readonly loggedAt: number; leftOut: number }>();

  /** An outage fails the same step of every task, so each step gets one line in `QUIET_MS`. */
  failed(step: string, error: unknown): void {
    const last = this.steps.get(step);
    if (last && Date.now() - last.loggedAt < QUIET_MS) {
      last.leftOut++;
      return;
    }
    this.steps.set(step, { loggedAt: Date.now(), leftOut: 0 });
    const others = last?.leftOut ? ` (and ${last.leftOut} more since the last such line)` : '';
    // A task's id can be a secret, and a store's error may quote it.
    this.logger.warn(`${step} failed${others}: ${inspect(error).replaceAll(UUIDS, '[id]')}`);
  }
}
