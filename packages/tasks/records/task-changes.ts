import { Inject, Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { AsyncResource } from 'node:async_hooks';
import { McpBus } from '../../core/index.js';
import { TaskLog } from '../task-log.js';

const CHANNEL = 'tasks';

/** The bus may drop a message, and a task may expire, so watchers also look unprompted. */
const RECHECK_MS = 10_000;

/** Tells whoever watches a task, on any replica, to read it again. */
@Injectable()
export class TaskChanges implements OnModuleInit, OnApplicationShutdown {
  private readonly watchers = new Map<string, Set<() => void>>();
  private unsubscribe: (() => void) | undefined;
  private recheck: NodeJS.Timeout | undefined;

  constructor(
    @Inject(McpBus) private readonly bus: McpBus,
    @Inject(TaskLog) private readonly log: TaskLog,
  ) {}

  async onModuleInit(): Promise<void> {
    this.unsubscribe = await this.bus.subscribe(CHANNEL, (id) => this.prompt(id));
    this.recheck = setInterval(() => {
      for (const id of this.watchers.keys()) this.prompt(id);
    }, RECHECK_MS).unref();
  }

  onApplicationShutdown(): void {
    clearInterval(this.recheck);
    this.unsubscribe?.();
  }

  announce(id: string): void {
    this.bus
      .publish(CHANNEL, id)
      .catch((error) => this.log.failed("Announcing a task's change", error));
  }

  /**
   * Calls `look` now and after each change, one call at a time, until the returned function is called.
   */
  watch(id: string, look: () => Promise<void>): () => void {
    const watchers = this.watchers.get(id) ?? new Set();
    let last = Promise.resolve();
    let waiting = false;
    // Bound, or a watcher's guards would run in the async context of whoever made the change.
    const watcher = AsyncResource.bind((): void => {
      if (waiting) return;
      waiting = true;
      last = last
        .then(() => {
          waiting = false;
          return watchers.has(watcher) ? look() : undefined;
        })
        .catch((error) => this.log.failed('Reading a watched task', error));
    });
    this.watchers.set(id, watchers.add(watcher));
    watcher();
    return () => {
      if (watchers.delete(watcher) && watchers.size === 0) this.watchers.delete(id);
    };
  }

  private prompt(id: string): void {
    for (const watcher of this.watchers.get(id) ?? []) watcher();
  }
}
