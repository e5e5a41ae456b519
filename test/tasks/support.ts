import { McpBus, McpUnavailableError } from 'nestjs-mcp-modules';
import {
  MemoryTaskStore,
  TaskRunner,
  TaskStore,
  type TaskRecord,
  type TaskWorker,
} from 'nestjs-mcp-modules/tasks';
import { streamRpc, until } from '../support/events.js';
import { callTool, rpc, type WireOptions } from '../support/wire.js';

export const EXTENSION = 'io.modelcontextprotocol/tasks';
export const CAPABILITIES = { extensions: { [EXTENSION]: {} }, elicitation: {} };
export const YES = { action: 'accept', content: {} };

/** A client that declares the extension. */
export function tasksAt({ url }: { url: string }, headers?: WireOptions['headers']) {
  const options = { capabilities: CAPABILITIES, headers };
  const client = {
    call: (name: string, args = {}) => callTool(url, name, args, options),
    send: (method: string, params: object) => rpc(url, method, params, options),
    get: async (taskId: string) => (await client.send('tasks/get', { taskId })).result,
    cancel: (taskId: string) => client.send('tasks/cancel', { taskId }),
    update: (taskId: string, inputResponses: unknown) =>
      client.send('tasks/update', { taskId, inputResponses }),
    listen: (...taskIds: string[]) =>
      streamRpc(url, 'subscriptions/listen', { notifications: { taskIds } }, options),
    async start(name: string, args = {}): Promise<string> {
      const { body } = await client.call(name, args);
      expect(body).toMatchObject({ result: { resultType: 'task', status: 'working' } });
      return body.result.taskId;
    },
    /** The task, once it is no longer working. */
    async settled(taskId: string) {
      let task: any;
      await until(async () => (task = await client.get(taskId)).status !== 'working');
      return task;
    },
  };
  return client;
}

export const textOf = (task: any) => task.result?.content[0].text;

/** Holds a method until the test opens it. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

/** The default store, with a switch for outages and a log of its writes. */
export class WatchedStore extends MemoryTaskStore {
  writes: TaskRecord[] = [];
  down = false;
  refused = 0;

  constructor() {
    super({ maxTasks: 1000, maxBytes: 1e8 });
  }

  override async create(record: TaskRecord) {
    await super.create(record);
    this.writes.push(record);
  }

  override async replace(record: TaskRecord) {
    // As over a network, so that concurrent writers read the same revision.
    await new Promise((resolve) => setTimeout(resolve, 2));
    if (this.down) {
      this.refused++;
      throw new Error('The store is down');
    }
    const written = await super.replace(record);
    if (written) this.writes.push(record);
    return written;
  }
}

/** A queue whose deliveries the test makes, to the replica of its choice. */
export class ManualRunner extends TaskRunner {
  workers: TaskWorker[] = [];
  jobs = new Set<string>();
  down = false;

  async start(worker: TaskWorker) {
    this.workers.push(worker);
  }

  async enqueue(jobId: string) {
    if (this.down) throw new McpUnavailableError('The queue is down');
    this.jobs.add(jobId);
  }

  async stop() {}

  get last() {
    return [...this.jobs].at(-1)!;
  }

  deliver(jobId = this.last, replica = 0) {
    return this.workers[replica]!.run(jobId);
  }
}

class LocalBus extends McpBus {
  private listeners = new Set<[string, (message: string) => void]>();

  async publish(channel: string, message: string) {
    for (const [name, listener] of this.listeners) if (name === channel) listener(message);
  }

  async subscribe(channel: string, listener: (message: string) => void) {
    const entry: [string, typeof listener] = [channel, listener];
    this.listeners.add(entry);
    return () => void this.listeners.delete(entry);
  }
}

/** What replicas share. */
export function backends() {
  const [store, runner] = [new WatchedStore(), new ManualRunner()];
  const providers = [
    { provide: TaskStore, useValue: store },
    { provide: TaskRunner, useValue: runner },
    { provide: McpBus, useValue: new LocalBus() },
  ];
  return { store, runner, providers };
}
