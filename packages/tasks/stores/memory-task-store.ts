import { McpUnavailableError } from '../../core/index.js';
import type { TaskRecord } from '../records/task-record.js';
import { TaskStore } from './task-store.js';

/** Past either bound, a `MemoryTaskStore` takes no new task. It never drops one to make room. */
export interface MemoryTaskStoreOptions {
  readonly maxTasks: number;
  readonly maxBytes: number;
}

interface Entry {
  readonly json: string;
  readonly revision: number;
  readonly expiresAt: number;
  readonly expiry: NodeJS.Timeout;
}

/** The task store of one process, and the default. */
export class MemoryTaskStore extends TaskStore {
  private readonly entries = new Map<string, Entry>();
  private bytes = 0;

  constructor(private readonly bounds: MemoryTaskStoreOptions) {
    super();
  }

  create(record: TaskRecord): Promise<void> {
    const json = JSON.stringify(record);
    if (this.entries.size >= this.bounds.maxTasks) return this.refuse('maxTasks');
    if (this.bytes + Buffer.byteLength(json) > this.bounds.maxBytes) return this.refuse('maxBytes');
    this.put(record, json);
    return Promise.resolve();
  }

  get(id: string): Promise<TaskRecord | undefined> {
    const entry = this.live(id);
    return Promise.resolve(entry && (JSON.parse(entry.json) as TaskRecord));
  }

  replace(record: TaskRecord): Promise<boolean> {
    const follows = this.live(record.id)?.revision === record.revision - 1;
    if (follows) this.put(record, JSON.stringify(record));
    return Promise.resolve(follows);
  }

  delete(id: string): Promise<void> {
    this.remove(id);
    return Promise.resolve();
  }

  private live(id: string): Entry | undefined {
    const entry = this.entries.get(id);
    if (!entry || entry.expiresAt > Date.now()) return entry;
    this.remove(id);
    return undefined;
  }

  private put({ id, revision, expiresAt }: TaskRecord, json: string): void {
    this.remove(id);
    const expiry = setTimeout(() => this.remove(id), Math.max(1, expiresAt - Date.now())).unref();
    this.entries.set(id, { json, revision, expiresAt, expiry });
    this.bytes += Buffer.byteLength(json);
  }

  private remove(id: string): void {
    const entry = this.entries.get(id);
    if (!entry) return;
    clearTimeout(entry.expiry);
    this.entries.delete(id);
    this.bytes -= Buffer.byteLength(entry.json);
  }

  private refuse(bound: keyof MemoryTaskStoreOptions): Promise<never> {
    const limit = `the limit of ${this.bounds[bound]} (${bound})`;
    return Promise.reject(
      new McpUnavailableError(`The task store has reached ${limit}. Try again later.`),
    );
  }
}
