import {
  TaskStoreFullError,
  type TaskBounds,
  type TaskRecord,
  type TaskRefusal,
} from '../tasks/index.js';
import type { Connections } from './connections.js';

/** For all replicas together, so more than one process keeps in memory. */
const DEFAULT_MAX_TASKS = 1_000_000;
const DEFAULT_MAX_BYTES = 256 * 1024 * 1024;
/** How many expired tasks one script forgets, so that it never holds Redis up for long. */
const SWEEP = 200;

// `deadlines` has each task by its expiry. `usage` has "<bytes> <revision> <caller>" for each task's
// id, the totals as `tasks` and `bytes`, and a caller's as `tasks:<caller>` and `bytes:<caller>`.
const COMMON = `
  local deadlines, usage, id = KEYS[1], KEYS[2], ARGV[1]
  local function tally(caller, tasks, bytes)
    for name, amount in pairs({ tasks = tasks, bytes = bytes }) do
      for _, field in ipairs({ name, name .. ':' .. caller }) do
        if amount ~= 0 and redis.call('HINCRBY', usage, field, amount) <= 0 then
          redis.call('HDEL', usage, field)
        end
      end
    end
  end
  local function entryOf(task)
    return string.match(redis.call('HGET', usage, task) or '', '^(%d+) (%d+) (.*)$')
  end
  local function forget(task)
    local bytes, _, caller = entryOf(task)
    redis.call('ZREM', deadlines, task)
    if not bytes then return end
    redis.call('HDEL', usage, task)
    tally(caller, -1, -bytes)
  end`;

// The rule is that of the memory store: the last quarter is for callers who hold no more than is left.
const RESERVE = `${COMMON}
  local caller, bytes, ttl = ARGV[2], tonumber(ARGV[3]), ARGV[4]
  local maxTasks, maxBytes = tonumber(ARGV[5]), tonumber(ARGV[6])
  if not maxBytes then
    local info = redis.pcall('INFO', 'memory')
    local memory = type(info) == 'string' and tonumber(string.match(info, '%smaxmemory:(%d+)')) or 0
    maxBytes = memory > 0 and math.min(math.floor(memory / 2), ${DEFAULT_MAX_BYTES}) or ${DEFAULT_MAX_BYTES}
  end
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local function deadlineAt(rank)
    return tonumber(redis.call('ZRANGE', deadlines, rank, rank, 'WITHSCORES')[2]) or now
  end

  if redis.call('EXISTS', deadlines) == 0 then redis.call('UNLINK', usage) end
  for _, task in ipairs(redis.call('ZRANGEBYSCORE', deadlines, '-inf', now, 'LIMIT', 0, ${SWEEP})) do
    forget(task)
  end
  if entryOf(id) then return false end

  for _, each in ipairs({ { 'maxTasks', 'tasks', maxTasks, 1 }, { 'maxBytes', 'bytes', maxBytes, bytes } }) do
    local bound, name, limit, wanted = unpack(each)
    local used = redis.call('HMGET', usage, name, name .. ':' .. caller)
    local left, held = limit - (used[1] or 0) - wanted, tonumber(used[2] or 0)
    local reason = wanted > limit and 'size' or left < 0 and 'full' or left < limit / 4 and held > left and 'share'
    if reason then return { bound, limit, reason, deadlineAt(0) - now } end
  end

  redis.call('ZADD', deadlines, now + ttl, id)
  redis.call('HSET', usage, id, ARGV[3] .. ' 0 ' .. caller)
  tally(caller, 1, bytes)
  local last = deadlineAt(-1)
  redis.call('PEXPIREAT', deadlines, last)
  redis.call('PEXPIREAT', usage, last)`;

const RESIZE = `${COMMON}
  local bytes, revision, caller = entryOf(id)
  if not bytes or tonumber(revision) >= tonumber(ARGV[3]) then return end
  redis.call('HSET', usage, id, ARGV[2] .. ' ' .. ARGV[3] .. ' ' .. caller)
  tally(caller, 0, ARGV[2] - bytes)`;

const RELEASE = `${COMMON}
  forget(id)`;

type Refused = readonly [TaskRefusal['bound'], number, TaskRefusal['reason'], number];

/**
 * Counts the tasks and their bytes, in all and for each caller. A cluster has the tasks in other
 * slots, so no script touches both. An entry that a crash leaves wrong goes when its task would expire.
 */
export class TaskUsage {
  bounds: TaskBounds = {};
  private readonly keys: readonly string[];

  constructor(
    prefix: string,
    private readonly connections: Connections,
  ) {
    this.keys = ['deadlines', 'usage'].map((name) => `${prefix}:{tasks}:v1:${name}`);
  }

  /** Counts a new task, or refuses it. */
  async reserve(record: TaskRecord, bytes: number, ttlMs: number): Promise<void> {
    const { id, owner, caller = owner } = record;
    const { maxTasks = DEFAULT_MAX_TASKS, maxBytes = '' } = this.bounds;
    const values = [id, caller, bytes, ttlMs, maxTasks, maxBytes];
    const refused = await this.evaluate(RESERVE, ...values).catch((error: unknown) => {
      // A slow Redis still runs the script after the timeout. Not awaited, as it may be silent.
      void this.release(id);
      throw error;
    });
    if (!refused) return;
    const [bound, limit, reason, nextExpiryMs] = refused as Refused;
    // A client with `stringNumbers` gives text.
    const numbers = { limit: Number(limit), nextExpiryMs: Number(nextExpiryMs) };
    throw new TaskStoreFullError({ bound, reason, ...numbers });
  }

  /** This and `release` never fail, as the task's own write is what its caller must hear of. */
  async resize({ id, revision }: TaskRecord, bytes: number): Promise<void> {
    await this.evaluate(RESIZE, id, bytes, revision).catch(() => undefined);
  }

  async release(id: string): Promise<void> {
    await this.evaluate(RELEASE, id).catch(() => undefined);
  }

  private evaluate(script: string, ...values: (string | number)[]): Promise<unknown> {
    return this.connections.run((redis) => redis.eval(script, 2, ...this.keys, ...values));
  }
}
