import type { McpProgress } from '../../core/index.js';
import type { TaskLog } from '../task-log.js';

const PAUSE_MS = 250;

/** Turns any number of progress reports into a few writes a second, of the latest one. */
export class ProgressWriter {
  private latest: McpProgress | undefined;
  private busy = false;
  private closed = false;

  constructor(
    private readonly write: (message: string) => Promise<unknown>,
    private readonly log: TaskLog,
  ) {}

  report(progress: McpProgress): void {
    this.latest = progress;
    if (!this.busy) this.flush();
  }

  close(): void {
    this.closed = true;
  }

  private flush(): void {
    const { latest } = this;
    this.latest = undefined;
    this.busy = latest !== undefined;
    if (!latest || this.closed) return;
    void this.write(toMessage(latest))
      .catch((error) => this.log.failed("Storing a task's progress", error))
      .finally(() => setTimeout(() => this.flush(), PAUSE_MS).unref());
  }
}

function toMessage({ progress, total, message }: McpProgress): string {
  return message ?? (total === undefined ? String(progress) : `${progress} of ${total}`);
}
