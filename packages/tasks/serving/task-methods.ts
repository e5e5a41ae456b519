import { Inject } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import {
  McpContributor,
  McpForbiddenError,
  McpInvoker,
  type McpRegistry,
  type McpRequest,
  type McpResult,
} from '../../core/index.js';
import { invalidParams } from '../../extend/index.js';
import { isJsonObject } from '../../json-schema/index.js';
import { shownKey, type TaskRecord } from '../records/task-record.js';
import { TaskRecords } from '../records/task-records.js';
import { answer, cancel } from '../records/transitions.js';
import { TaskQueue } from '../running/task-queue.js';
import { EXTENSION, requireTasks } from './extension.js';
import { TaskAccess } from './task-access.js';
import { TaskNotifications } from './task-notifications.js';
import { toWireTask } from './wire-task.js';

/** The tasks of 2025 were another protocol, so those clients are offered none. */
const REVISIONS = { since: '2026-07-28' } as const;

/** Advertises the extension, and serves its methods. */
@McpContributor()
export class TaskMethods implements McpContributor {
  constructor(
    @Inject(ModuleRef) private readonly moduleRef: ModuleRef,
    @Inject(McpInvoker) private readonly invoker: McpInvoker,
    @Inject(TaskAccess) private readonly access: TaskAccess,
    @Inject(TaskRecords) private readonly records: TaskRecords,
    @Inject(TaskQueue) private readonly queue: TaskQueue,
    @Inject(TaskNotifications) private readonly notifications: TaskNotifications,
  ) {}

  contribute(registry: McpRegistry): void {
    if (this.moduleRef.get(TaskMethods, { strict: false, each: true }).length > 1) {
      throw new Error('Import McpTasksModule once: it covers the tools of the whole app');
    }
    registry.capabilities({ extensions: { [EXTENSION]: {} } }, REVISIONS);
    registry.topic(this.notifications);
    for (const verb of ['get', 'update', 'cancel'] as const) {
      registry.method({
        ...REVISIONS,
        name: `tasks/${verb}`,
        nameParam: 'taskId',
        handle: async (request) => this[verb](await this.taskOf(request), request),
      });
    }
  }

  private get(record: TaskRecord): McpResult {
    this.queue.repair(record);
    return toWireTask(record);
  }

  private async update({ id }: TaskRecord, { params }: McpRequest): Promise<McpResult> {
    const { inputResponses } = params;
    if (!isJsonObject(inputResponses)) {
      throw invalidParams('Invalid params: "inputResponses" must be an object');
    }
    const record = await this.records.change(id, (found) => this.answered(found, inputResponses));
    // Also if nothing changed: this may be the retry of an update that did not reach the queue.
    await this.queue.ensure(record);
    return {};
  }

  private async cancel({ id }: TaskRecord): Promise<McpResult> {
    await this.records.change(id, cancel);
    return {};
  }

  private answered(record: TaskRecord, responses: Record<string, unknown>): TaskRecord | undefined {
    const { state } = record;
    if (state.status !== 'input_required') return undefined;
    const answers = Object.keys(state.questions)
      .map((key) => [key, responses[shownKey(record, key)]] as const)
      .filter(([, response]) => response !== undefined);
    if (!answers.every(([, response]) => isJsonObject(response))) {
      throw invalidParams('Invalid params: each entry of "inputResponses" must be an object');
    }
    const call = this.invoker.answer(state.work.call, Object.fromEntries(answers));
    const keys = answers.map(([key]) => key);
    return answer(record, keys, call);
  }

  private async taskOf(request: McpRequest): Promise<TaskRecord> {
    requireTasks(request.client);
    const { taskId } = request.params;
    if (typeof taskId !== 'string')
      throw invalidParams('Invalid params: "taskId" must be a string');
    const { record, denial } = await this.access.open(taskId, request);
    if (record) return record;
    // A client whose token has run out must learn to renew it, and not that its task is gone.
    if (denial?.details?.unauthenticated) throw new McpForbiddenError(denial);
    throw invalidParams('Unknown task. It may have expired.');
  }
}
