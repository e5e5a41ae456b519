import type { LoggingLevel, McpProgress } from '../../core/index.js';
import type { McpTestQuestion } from '../questions/question.js';
import type { Message } from '../wire/messages.js';

/** What a handler sent with `ctx.log()`. */
export interface McpTestLog {
  readonly level: LoggingLevel;
  readonly data: unknown;
  readonly logger?: string;
}

/** A task as one poll found it. */
export interface McpTestTaskUpdate {
  readonly taskId: string;
  readonly status: 'working' | 'input_required' | 'completed' | 'failed' | 'cancelled';
  /** While it works, its latest progress. */
  readonly statusMessage?: string;
}

/** What one client has been told, beside its results. */
export class Records {
  readonly questions: McpTestQuestion[] = [];
  readonly progress: McpProgress[] = [];
  readonly logs: McpTestLog[] = [];
  readonly taskUpdates: McpTestTaskUpdate[] = [];

  addNotice({ method, params = {} }: Message): void {
    const { progressToken, _meta, ...notice } = params;
    if (method === 'notifications/progress') this.progress.push(notice as unknown as McpProgress);
    if (method === 'notifications/message') this.logs.push(notice as unknown as McpTestLog);
  }

  addTask({ taskId, status, statusMessage }: McpTestTaskUpdate): void {
    const last = this.taskUpdates.findLast((update) => update.taskId === taskId);
    if (last?.status === status && last.statusMessage === statusMessage) return;
    this.taskUpdates.push({ taskId, status, ...(statusMessage && { statusMessage }) });
  }
}
