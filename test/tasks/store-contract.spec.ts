import {
  MemoryTaskStore,
  TASK_STORE_CONTRACT,
  TaskStore,
  type TaskRecord,
} from 'nestjs-mcp-modules/tasks';

describe('the default store', () => {
  const store = new MemoryTaskStore({ maxTasks: 100, maxBytes: 1e6 });
  for (const { name, run } of TASK_STORE_CONTRACT) it(name, () => run(store));
});

/** A correct store, but for one flaw. */
class FlawedStore extends TaskStore {
  private records = new Map<string, TaskRecord>();

  constructor(private readonly flaw: string) {
    super();
  }

  async create(record: TaskRecord) {
    let json = JSON.stringify(record);
    if (this.flaw === 'turns empty lists into objects') json = json.replaceAll('[]', '{}');
    this.records.set(record.id, this.flaw === 'keeps the object' ? record : JSON.parse(json));
  }

  async get(id: string) {
    return structuredClone(this.live(id));
  }

  async replace(record: TaskRecord) {
    const stored = this.live(record.id);
    if (this.flaw === 'reads and then writes') await Promise.resolve();
    if (!stored) return false;
    const skips = this.flaw === 'takes any later revision' && record.revision > stored.revision;
    if (!skips && stored.revision !== record.revision - 1) return false;
    if (this.flaw !== 'drops writes') await this.create(record);
    return true;
  }

  async delete(id: string) {
    if (this.flaw !== 'never deletes') this.records.delete(id);
  }

  private live(id: string) {
    const record = this.records.get(id);
    if (this.flaw === 'loses the expiry on a write' && record?.revision !== 1) return record;
    return record && record.expiresAt > Date.now() ? record : undefined;
  }
}

describe('the contract', () => {
  async function failures(flaw: string) {
    const store = new FlawedStore(flaw);
    const names = TASK_STORE_CONTRACT.map(({ name, run }) =>
      run(store).then(
        () => '',
        () => name,
      ),
    );
    return (await Promise.all(names)).join('');
  }

  it.concurrent('passes the store without a flaw', async () => {
    expect(await failures('none')).toBe('');
  });

  it.concurrent.each([
    ['turns empty lists into objects', 'exactly, and nothing'],
    ['keeps the object', 'shares no object'],
    ['drops writes', 'replaces a record whole'],
    ['takes any later revision', 'any other revision'],
    ['reads and then writes', 'concurrent writers'],
    ['never deletes', 'deletes one record'],
    ['loses the expiry on a write', 'expire'],
  ])('fails a store that %s', async (flaw, check) => {
    expect(await failures(flaw)).toContain(check);
  });
});
