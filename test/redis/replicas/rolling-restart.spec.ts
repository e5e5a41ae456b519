import { ACCEPT } from '../../support/answering.js';
import { openSession, streamRpc } from '../../support/events.js';
import type { RunningProcess } from '../../support/process.js';
import { describeWith } from '../../support/programs.js';
import { callTool, rpc } from '../../support/wire.js';
import { tasksAt, textOf } from '../../tasks/support.js';
import { SCENARIO_DEADLINE_MS, SECRET, useCluster } from './cluster.js';
import { HELD, select } from './ledger.js';
import { startLoad, type Sent } from './load.js';

const NEW_SECRET = 'the secret that takes over from the first';
const canAsk = { capabilities: { elicitation: {} } };

describeWith('redis-server', 'rolling restarts under load that rotate the key', (program) => {
  const cluster = useCluster(program);
  const refund = (label: string) => ({ name: 'refund', arguments: { label } });
  const yesTo = (questions: object) =>
    Object.fromEntries(Object.keys(questions).map((key) => [key, ACCEPT]));

  /** Each of these two has a question asked, and gives a function that answers it later. */
  async function askInCall(label: string) {
    const { result } = await rpc(cluster.url, 'tools/call', refund(label), canAsk);
    const answer = {
      requestState: result.requestState,
      inputResponses: yesTo(result.inputRequests),
    };
    return async (url = cluster.url) =>
      (await rpc(url, 'tools/call', { ...refund(label), ...answer }, canAsk)).body;
  }

  async function askInTask(label: string) {
    const client = tasksAt(cluster);
    const taskId = await client.start('refund', { label });
    await cluster.waitForTasks([taskId]);
    const { inputRequests } = await client.get(taskId);
    return async () => {
      await client.update(taskId, yesTo(inputRequests));
      await cluster.waitForTasks([taskId]);
      return client.get(taskId);
    };
  }

  /** Stops a replica that is in the middle of a call, and lets the call go on only after that. */
  async function terminate(replica: RunningProcess) {
    const { ledger } = cluster;
    const label = `held-${replica.pid}`;
    const reply = callTool(replica.url, 'charge', { label, ms: HELD });
    const hasSignal = () =>
      ledger.find('closing', 'replica').some(({ pid }) => pid === replica.pid);
    const stop = async () => {
      await cluster.waitFor('the held call', () => ledger.find('start', label)[0]);
      await Promise.all([
        cluster.stop(replica, 'SIGTERM'),
        cluster.waitFor('the signal', hasSignal).then(() => ledger.release(label)),
      ]);
    };
    const [{ body }] = await Promise.all([reply, stop()]);
    held.push([textOf(body), label]);
  }

  async function roll(secrets: string[]) {
    for (const replica of cluster.replicas) {
      await terminate(replica);
      await cluster.add(secrets);
    }
  }

  const held: [string, string][] = [];
  const answers: Record<string, any> = {};
  let legacyEnding: any[];
  let sent: Sent[];
  let answerOld: Awaited<ReturnType<typeof askInCall>>;

  beforeAll(async () => {
    const afterRestart = { call: await askInCall('call-1'), task: await askInTask('task-1') };
    const afterRotation = { call: await askInCall('call-2'), task: await askInTask('task-2') };
    answerOld = await askInCall('old');
    const session = await openSession(cluster.url, canAsk);
    const stream = await streamRpc(cluster.url, 'tools/call', refund('legacy'), session);
    expect((await stream.next()).method).toBe('elicitation/create');
    const stopLoad = await startLoad(cluster);

    // All learn the new key before any seals with it.
    [legacyEnding] = await Promise.all([stream.rest(), roll([SECRET, NEW_SECRET])]);
    answers['call-1'] = await afterRestart.call();
    answers['task-1'] = await afterRestart.task();
    await roll([NEW_SECRET, SECRET]);
    answers['call-2'] = await afterRotation.call();
    answers['task-2'] = await afterRotation.task();
    sent = await stopLoad();
  }, SCENARIO_DEADLINE_MS);

  it('finish the call that each replica was in when it was told to stop', () => {
    expect(held).toHaveLength(6);
    for (const [text, label] of held) expect(text).toBe(label);
  });

  it.each(['modern', 'legacy', 'task'])('fail no %s call that a replica had accepted', (kind) => {
    const entries = cluster.ledger.entries();
    const calls = sent.filter((call) => call.kind === kind);
    const succeeded = ({ label, result }: Sent) =>
      kind === 'task' ? result?.taskId : result?.content?.[0].text === label;
    // A listener that closes resets the connections from which no request has been read.
    const unread = ({ label, status }: Sent) =>
      status === 502 && select(entries, 'accepted', label).length === 0;
    expect(calls.filter((call) => !succeeded(call) && !unread(call))).toEqual([]);

    const servers = calls.flatMap(({ label }) => select(entries, 'accepted', label));
    // The three first and their three successors, at least.
    expect(new Set(servers.map(({ pid }) => pid)).size).toBeGreaterThanOrEqual(6);
  });

  it(
    'complete every task, in one run',
    async () => {
      const tasks = sent.filter(({ result }) => result?.taskId);
      await cluster.waitForTasks(tasks.map(({ result }) => result.taskId));
      const entries = cluster.ledger.entries();
      expect(tasks).not.toEqual([]);
      for (const { label, result } of tasks) {
        const task = await tasksAt(cluster).get(result.taskId);
        expect(task.error).toBeUndefined();
        expect(task).toMatchObject({ status: 'completed', result: { content: [{ text: label }] } });
        expect(select(entries, 'start', label)).toHaveLength(1);
      }
    },
    SCENARIO_DEADLINE_MS,
  );

  it.each([
    ['a 2026-07-28 question', 'the restart', 'call-1'],
    ["a task's question", 'the restart', 'task-1'],
    ['a 2026-07-28 question', 'the rotation', 'call-2'],
    ["a task's question", 'the rotation', 'task-2'],
  ])('let %s be answered after %s', (_what, _when, label) => {
    expect(answers[label]).toMatchObject({ result: { content: [{ text: `Refunded ${label}` }] } });
    const [effects, ends] = [
      cluster.ledger.find('effect', label),
      cluster.ledger.find('end', label),
    ];
    expect([effects.length, ends.length]).toEqual([1, 1]);
    expect(ends[0]!.pid).not.toBe(effects[0]!.pid);
  });

  it('end a 2025 question with an error that says to try again', () => {
    expect(legacyEnding.at(-1).error.message).toMatch(/Try again/);
    expect(cluster.ledger.find('end', 'legacy')).toEqual([]);
  });

  it('leave the new key sealing, so that the old one can be dropped', async () => {
    const answerNew = await askInCall('new');
    const { url } = await cluster.add([NEW_SECRET]);
    expect(textOf(await answerNew(url))).toBe('Refunded new');
    expect((await answerOld(url)).error.message).toMatch(/requestState/);
  });
});
