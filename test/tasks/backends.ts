import { McpBus, McpUnavailableError } from 'nestjs-mcp-modules';
import {
  MemoryTaskStore,
  TaskRunner,
  TaskStore,
  type TaskRecord,
  type TaskWorker,
} from 'nestjs-mcp-modules/tasks';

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
class ManualRunner extends TaskRunner {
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
