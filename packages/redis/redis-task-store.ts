import { Inject, Injectable } from '@nestjs/common';
import { TaskStore, type TaskRecord } from '../tasks/index.js';
import { Connections } from './connections.js';
import { REDIS_SETTINGS, type RedisSettings } from './options.js';

// A task is a hash of its revision and its JSON, so that no script has to parse a record.
const CREATE = `
  redis.call('HSET', KEYS[1], 'revision', ARGV[1], 'record', ARGV[2])
  redis.call('PEXPIRE', KEYS[1], ARGV[3])`;
const REPLACE = `
  if tonumber(redis.call('HGET', KEYS[1], 'revision')) ~= ARGV[1] - 1 then return 0 end
  redis.call('HSET', KEYS[1], 'revision', ARGV[1], 'record', ARGV[2])
  return 1`;

@Injectable()
export class RedisTaskStore extends TaskStore {
  constructor(
    @Inject(REDIS_SETTINGS) private readonly settings: RedisSettings,
    @Inject(Connections) private readonly connections: Connections,
  ) {
    super();
  }

  async create(record: TaskRecord): Promise<void> {
    // As a span of time, since Redis's clock may differ from this one.
    await this.write(CREATE, record, record.expiresAt - Date.now());
  }

  async get(id: string): Promise<TaskRecord | undefined> {
    const json = await this.connections.run((redis) => redis.hget(this.keyOf(id), 'record'));
    return json === null ? undefined : (JSON.parse(json) as TaskRecord);
  }

  async replace(record: TaskRecord): Promise<boolean> {
    return (await this.write(REPLACE, record)) === 1;
  }

  async delete(id: string): Promise<void> {
    await this.connections.run((redis) => redis.del(this.keyOf(id)));
  }

  private write(script: string, record: TaskRecord, ...more: number[]): Promise<unknown> {
    const values = [record.revision, JSON.stringify(record), ...more];
    return this.connections.run((redis) => redis.eval(script, 1, this.keyOf(record.id), ...values));
  }

  private keyOf(id: string): string {
    return `${this.settings.prefix}:task:${id}`;
  }
}
