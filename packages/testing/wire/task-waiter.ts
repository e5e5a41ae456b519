import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientSettings } from '../client/options.js';
import type { McpTestTaskUpdate, Records } from '../client/records.js';
import type { Script } from '../questions/script.js';
import type { Reply } from './channel.js';
import type { Call, Fields, RpcError } from './messages.js';
import { McpTestError } from './test-error.js';

interface Task extends McpTestTaskUpdate {
  readonly inputRequests?: object;
  readonly result: Fields;
  readonly error: RpcError;
}

/** The server's `pollIntervalMs` is meant for a network, and would make each test wait a second. */
const FIRST_PAUSE_MS = 2;
const LONGEST_PAUSE_MS = 100;

/** Polls a task to its end, and answers its questions on the way. */
export class TaskWaiter {
  constructor(
    private readonly send: (call: Call) => Promise<Reply>,
    private readonly settings: ClientSettings,
    private readonly script: Script,
    private readonly records: Records,
  ) {}

  async wait(created: Reply, call: Call): Promise<Fields> {
    const { taskId } = taskOf(created);
    const last = await this.poll(created, call).catch(async (error: unknown) => {
      // Its work would outlive the test. If this fails too, the first failure says more.
      await this.send({ method: 'tasks/cancel', params: { taskId } }).catch(() => undefined);
      throw error;
    });
    const { status, result, error } = taskOf(last);
    if (status === 'completed') return result;
    if (status === 'failed') throw new McpTestError(error, last);
    throw new Error(`The task of ${String(call.params.name)} was cancelled`);
  }

  private async poll(created: Reply, { params, signal }: Call): Promise<Reply> {
    const { taskTimeoutMs } = this.settings;
    const { taskId } = taskOf(created);
    // Unlike a clock, it runs on under a test's fake timers.
    const deadline = AbortSignal.timeout(taskTimeoutMs);
    this.records.addTask(taskOf(created));

    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      await sleep(pause, undefined, { signal });
      const reply = await this.send({ method: 'tasks/get', params: { taskId }, signal });
      const task = taskOf(reply);
      this.records.addTask(task);
      if (task.status !== 'working' && task.status !== 'input_required') return reply;
      if (deadline.aborted) {
        const state = task.status + (task.statusMessage ? ` (${task.statusMessage})` : '');
        throw new Error(
          `The task of ${String(params.name)} is still ${state} after the ${taskTimeoutMs} ms of "taskTimeoutMs"`,
        );
      }
      if (task.status === 'input_required') {
        const inputResponses = await this.script.answerAll(task.inputRequests);
        await this.send({ method: 'tasks/update', params: { taskId, inputResponses }, signal });
      }
    }
  }
}

function taskOf({ result }: Reply): Task {
  return result as unknown as Task;
}
