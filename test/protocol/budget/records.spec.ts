import { jest } from '@jest/globals';
import { Redis } from 'ioredis';
import { McpNotifier, McpStore, McpUnavailableError, type McpLimits } from 'nestjs-mcp-modules';
import { McpRedisModule } from 'nestjs-mcp-modules/redis';
import { withApp, type AppSetup } from '../../support/app.js';
import { openSession, sessionStream, until } from '../../support/events.js';
import { describeWith } from '../../support/programs.js';
import { startRedis, type RunningRedis } from '../../support/redis.js';
import { rpc, type WireOptions } from '../../support/wire.js';
import { answering } from '../elicitation/refunds.js';
import { as, desk, overBudget, used } from './desk.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

afterEach(() => jest.restoreAllMocks());

function later(ms: number) {
  const now = Date.now();
  jest.spyOn(Date, 'now').mockReturnValue(now + ms);
}

/** Gets a question, and gives the function that answers it. */
async function question(url: string, user: string) {
  const options = { ...as(user), capabilities: { elicitation: {} } };
  const { result } = await rpc(url, 'tools/call', { name: 'ask' }, options);
  return () => rpc(url, 'tools/call', { name: 'ask', ...answering(result) }, options);
}

const longUri = (at: number | string) => `desk://${at}`.padEnd(8000, 'x');
const subscribe = (url: string, uri: string, session: WireOptions) =>
  rpc(url, 'resources/subscribe', { uri }, session);

/** Each in a session of its own, until one is refused. */
async function subscribeToAll(url: string, user: string) {
  for (let count = 0; ; count++) {
    const reply = await subscribe(url, longUri(count), await openSession(url, as(user)));
    if (reply.error) return { count, reply };
  }
}

function itBoundsRecords(setup: (limits: Partial<McpLimits>) => AppSetup) {
  it('one user leaves a fifth of the answers to the others, and can answer later', () =>
    withApp(setup({ answers: 10 }), async (server) => {
      const answers = [];
      for (let count = 0; count < 8; count++) answers.push(await question(server.url, 'a'));
      for (const answer of answers) expect((await answer()).status).toBe(200);
      expect((await answers[0]!()).error.message).toContain('used already');

      later(5 * MINUTE);
      const ninth = await question(server.url, 'a');
      const refusal = await ninth();
      expect(refusal).toMatchObject(overBudget(429, 'answers'));
      expect((await (await question(server.url, 'b'))()).status).toBe(200);

      // That is when the first record expires. The others follow it.
      later(refusal.error.data.retryAfterMs + MINUTE);
      expect((await ninth()).result.content[0].text).toBe('true');
    }));

  it("one user's subscriptions stop at their share, in however many sessions", () =>
    withApp(setup({ storedBytes: 100_000 }), async ({ url }) => {
      const { count, reply } = await subscribeToAll(url, 'a');
      expect(count).toBe(9);
      expect(reply).toMatchObject(overBudget(429, 'storedBytes'));
      expect((await subscribe(url, longUri('b'), await openSession(url, as('b')))).status).toBe(
        200,
      );
    }));

  it("a day later they give way to that user's new ones, and another's stay", () =>
    withApp(setup({ storedBytes: 100_000 }), async (server) => {
      const { url, app } = server;
      const other = await openSession(url, as('b'));
      await subscribe(url, 'desk://news', other);
      const { count } = await subscribeToAll(url, 'a');
      const drops = jest.spyOn(app.get(McpStore), 'delete');
      later(DAY);
      expect((await subscribeToAll(url, 'a')).count).toBe(count);
      await until(() => drops.mock.calls.length === count);

      const stream = await sessionStream(url, other.headers);
      await app.get(McpNotifier).resourceUpdated('desk://news');
      expect((await stream.next()).params).toEqual({ uri: 'desk://news' });
      await stream.close();
    }));

  it('a subscription that takes the place of its own old record is kept', () =>
    withApp(setup({ storedBytes: 100_000 }), async (server) => {
      const { url, app } = server;
      const session = await openSession(url, as('a'));
      await subscribe(url, longUri('own'), session);
      await rpc(url, 'resources/unsubscribe', { uri: longUri('own') }, session);
      await until(() => used(server, 'storedBytes') < 1000);
      await subscribeToAll(url, 'a');
      later(DAY);
      expect((await subscribe(url, longUri('own'), session)).status).toBe(200);
      // A session's changes take turns, so this one waits for any that the last has caused.
      await rpc(url, 'resources/unsubscribe', { uri: 'desk://other' }, session);

      const stream = await sessionStream(url, session.headers);
      await subscribe(url, 'desk://last', session);
      await app.get(McpNotifier).resourceUpdated(longUri('own'));
      await app.get(McpNotifier).resourceUpdated('desk://last');
      expect((await stream.next()).params).toEqual({ uri: longUri('own') });
      await stream.close();
    }));

  it('log levels count too, once for each session', () =>
    withApp(setup({ storedBytes: 1280 }), async ({ url }) => {
      const setLevel = (session: WireOptions) =>
        rpc(url, 'logging/setLevel', { level: 'error' }, session);
      for (let count = 0; count < 4; count++) {
        const session = await openSession(url, as('a'));
        await setLevel(session);
        expect((await setLevel(session)).status).toBe(200);
      }
      expect(await setLevel(await openSession(url, as('a')))).toMatchObject(
        overBudget(429, 'storedBytes'),
      );
    }));
}

describe('in memory', () => itBoundsRecords(desk));

describe.each([
  ['resources/subscribe', { uri: longUri(0) }],
  ['logging/setLevel', { level: 'error' }],
])('%s, whose write times out', (method, params) => {
  it.each([
    ['counts if it has landed', { lands: true, answers: true }, true],
    ['counts if the store cannot say', { lands: false, answers: false }, true],
    ['does not count if it is lost', { lands: false, answers: true }, false],
  ])('%s', (_, { lands, answers }, counts) =>
    withApp(desk({}), async (server) => {
      const session = await openSession(server.url, as('a'));
      const store = server.app.get(McpStore);
      const set = store.set.bind(store);
      const deleted = jest.spyOn(store, 'delete');
      const timeout = new McpUnavailableError('Timed out');
      jest.spyOn(store, 'set').mockImplementationOnce(async (...args) => {
        if (lands) await set(...args);
        if (!answers) jest.spyOn(store, 'get').mockRejectedValue(timeout);
        throw timeout;
      });

      expect((await rpc(server.url, method, params, session)).error.message).toBe('Timed out');
      expect(used(server, 'storedBytes') > 0).toBe(counts);
      // Another replica may have stored the record, for a client that relies on it.
      expect(deleted).not.toHaveBeenCalled();
    }),
  );
});

describeWith('redis-server', 'in Redis', (program) => {
  let redis: RunningRedis;
  beforeEach(async () => void (redis = await startRedis(program)));
  afterEach(() => redis.close());
  const setup = (limits: Partial<McpLimits>) => ({
    ...desk(limits),
    imports: [McpRedisModule.forRoot({ url: redis.url })],
  });

  itBoundsRecords(setup);

  it('what is stored is no more than what is counted', () =>
    withApp(setup({ storedBytes: 200_000 }), async (server) => {
      await subscribeToAll(server.url, 'a');
      const client = new Redis(redis.url);
      const keys = await client.keys('*');
      const sizes = await Promise.all(
        keys.map(async (key) => key.length + (await client.strlen(key))),
      );
      client.disconnect();
      const stored = sizes.reduce((sum, size) => sum + size);
      expect(stored).toBeGreaterThan(100_000);
      expect(stored).toBeLessThan(used(server, 'storedBytes'));
    }));

  it('what Redis has refused to store is not counted, and what it still has is', () =>
    withApp(setup({}), async (server) => {
      const write = (session: WireOptions) =>
        Promise.all([
          subscribe(server.url, longUri(0), session),
          rpc(server.url, 'logging/setLevel', { level: 'error' }, session),
        ]);
      const first = await openSession(server.url, as('a'));
      await write(first);
      const before = used(server, 'storedBytes');
      const client = new Redis(redis.url);
      await client.config('SET', 'maxmemory', '1').finally(() => client.disconnect());

      for (const session of [first, await openSession(server.url, as('a'))]) {
        for (const { error } of await write(session))
          expect(error.message).toContain('Redis is unavailable');
      }
      await until(() => used(server, 'storedBytes') === before);
    }));

  it('a subscription that ends on another replica frees its bytes', () =>
    withApp(setup({}), (one) =>
      withApp(setup({}), async (other) => {
        const session = await openSession(one.url, as('a'));
        await subscribe(one.url, longUri(0), session);
        expect(used(one, 'storedBytes')).toBeGreaterThan(8000);
        await rpc(other.url, 'resources/unsubscribe', { uri: longUri(0) }, session);
        await until(() => used(one, 'storedBytes') < 1000);
      }),
    ));
});
