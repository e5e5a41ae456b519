import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskRecord } from '../records/task-record.js';
import type { TaskStore } from './task-store.js';

/** One thing that every `TaskStore` must do. `run` rejects if the store does not. */
export interface TaskStoreCheck {
  readonly name: string;
  readonly run: (store: TaskStore) => Promise<void>;
}

/** The tests of a `TaskStore`, for any test framework. They can share a store that is not empty. */
export const TASK_STORE_CONTRACT: readonly TaskStoreCheck[] = [
  {
    name: 'gives back each record exactly, and nothing for an unknown id',
    async run(store: TaskStore): Promise<void> {
      const records = [await created(store), await created(store)];
      for (const record of records) await assertHolds(store, record);
      assert.equal(await store.get(randomUUID()), undefined);
    },
  },
  {
    name: 'shares no object with its callers',
    async run(store: TaskStore): Promise<void> {
      const record = await created(store);
      const original = { ...record };
      Object.assign(record, { owner: 'changed' });
      Object.assign((await store.get(record.id)) ?? {}, { tool: 'changed' });
      await assertHolds(store, original);
    },
  },
  {
    name: 'replaces a record whole with its next revision',
    async run(store: TaskStore): Promise<void> {
      const record = await created(store);
      const second: TaskRecord = { ...record, revision: 2, state: { status: 'cancelled' } };
      for (const next of [second, { ...record, revision: 3 }]) {
        assert.equal(await store.replace(next), true);
        await assertHolds(store, next);
      }
    },
  },
  {
    name: 'refuses any other revision',
    async run(store: TaskStore): Promise<void> {
      const record = await created(store);
      for (const revision of [0, 1, 3]) {
        assert.equal(await store.replace({ ...record, revision, turn: 9 }), false);
      }
      await assertHolds(store, record);
    },
  },
  {
    name: 'lets exactly one of many concurrent writers win',
    async run(store: TaskStore): Promise<void> {
      const record = await created(store);
      const rivals = Array.from({ length: 25 }, (_, turn) => ({ ...record, revision: 2, turn }));
      const written = await Promise.all(rivals.map((rival) => store.replace(rival)));
      const [winner, ...others] = rivals.filter((_, index) => written[index]);
      assert.ok(winner, 'No writer won');
      assert.equal(others.length, 0, 'Several writers won');
      await assertHolds(store, winner);
    },
  },
  {
    name: 'deletes one record for good',
    async run(store: TaskStore): Promise<void> {
      const [record, other] = [await created(store), await created(store)];
      await store.delete(record.id);
      await store.delete(record.id);
      await assertGone(store, record);
      await assertHolds(store, other);
    },
  },
  {
    name: 'lets a record expire, also one that was replaced',
    async run(store: TaskStore): Promise<void> {
      const [untouched, first] = [await created(store, 1000), await created(store, 1000)];
      const replaced = { ...first, revision: 2 };
      await store.replace(replaced);
      // With room for a store that has a clock of its own.
      await sleep(replaced.expiresAt - Date.now() + 500);
      await assertGone(store, untouched);
      await assertGone(store, replaced);
    },
  },
];

async function created(store: TaskStore, ttlMs: number = 60_000): Promise<TaskRecord> {
  const now = Date.now();
  // Values that a store loses if it decodes and encodes the JSON by other rules.
  const result = { list: [], map: {}, none: null, large: 2 ** 53 - 1, text: 'é😀"\\\n\u0000' };
  const record: TaskRecord = {
    format: 1,
    id: randomUUID(),
    revision: 1,
    expiresAt: now + ttlMs,
    createdAt: now,
    updatedAt: now,
    pollIntervalMs: 1000,
    tool: 'contract',
    owner: '',
    turn: 1,
    state: { status: 'completed', result },
  };
  await store.create(record);
  return record;
}

async function assertHolds(store: TaskStore, record: TaskRecord): Promise<void> {
  // As JSON, since a test framework may load the store in another realm, with other prototypes.
  const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
  assert.deepEqual(plain(await store.get(record.id)), plain(record));
}

async function assertGone(store: TaskStore, record: TaskRecord): Promise<void> {
  assert.equal(await store.replace({ ...record, revision: record.revision + 1 }), false);
  assert.equal(await store.get(record.id), undefined);
}
