import { CONTENDERS, type Contender, type ContenderName } from './contenders.js';
import { Client, ERAS, restRequest, type Era } from './harness/client.js';
import { burst, medians, type Load, type Sample } from './harness/load.js';
import { ServerProcess } from './harness/server-process.js';
import { signIn } from './harness/sign-in.js';
import { STARTED, WORKLOADS, type Method, type Workload } from './workloads.js';

/** A server's sample of each round, and their medians. */
export type Figures<T> = T & { readonly contender: ContenderName; readonly rounds: readonly T[] };

export type WorkFigures = Figures<Sample> & { readonly method: Method; readonly era: Era };

interface Start {
  readonly startMs: number;
  readonly rssMegabytes: number;
}

export type StartFigures = Figures<Start>;

const WARM_UP = { durationMs: 4000, maxCount: 15_000 };
/** A server that has waited for the others' warm-up is slow for its first rounds. */
const UNMEASURED_ROUNDS = 6;
/** Opens the connections. */
const LEAD_IN_MS = 50;
/** Short, so that no server is idle for long: V8 then shrinks its heap, and drops optimised code. */
const ROUND_MS = 200;

export async function measureWork(method: Method, rounds: number): Promise<WorkFigures[]> {
  const { params, isSuccess, contenders, method: sent = method }: Workload = WORKLOADS[method];
  const servers: { contender: ContenderName; server: ServerProcess; token?: string }[] = [];
  for (const contender of contenders) {
    const spec: Contender = CONTENDERS[contender];
    const server = await ServerProcess.start(spec);
    servers.push({
      contender,
      server,
      token: spec.signsIn ? await signIn(server.port) : undefined,
    });
  }
  const figures: WorkFigures[] = [];
  for (const era of ERAS) {
    const loads = new Map<ContenderName, Load>();
    for (const { contender, server, token } of servers) {
      const spec: Contender = CONTENDERS[contender];
      const client = new Client(server.port, era, token);
      if (!spec.baseline) await client.initialize();
      const request = spec.rest ? restRequest(spec.rest) : client.prepare(sent, params);
      const load = { server, client, isSuccess, request };
      await burst(load, WARM_UP.durationMs, WARM_UP.maxCount);
      client.close();
      loads.set(contender, load);
    }
    const sample = (contender: ContenderName): Promise<Sample> =>
      sampleWork(loads.get(contender) as Load);
    await takeTurns(contenders, UNMEASURED_ROUNDS, sample);
    const rows = await takeTurns(contenders, rounds, sample);
    figures.push(...rows.map((row) => ({ ...row, method, era })));
  }
  for (const { server } of servers) await server.stop();
  return figures;
}

export function measureStart(rounds: number): Promise<StartFigures[]> {
  return takeTurns(STARTED, rounds, async (contender) => {
    const server = await ServerProcess.start(CONTENDERS[contender]);
    const { rssBytes } = await server.measure();
    await server.stop();
    return { startMs: server.startMs, rssMegabytes: rssBytes / 1e6 };
  });
}

/** Each round gives every contender one turn, so a slow moment of the machine favours none. */
async function takeTurns<T extends object>(
  contenders: readonly ContenderName[],
  count: number,
  sample: (contender: ContenderName) => Promise<T>,
): Promise<Figures<T>[]> {
  const rows = contenders.map((contender) => ({ contender, rounds: [] as T[] }));
  for (let round = 0; round < count; round++) {
    for (const { contender, rounds } of round % 2 ? rows.toReversed() : rows)
      rounds.push(await sample(contender));
  }
  return rows.map((row) => ({ ...medians(row.rounds), ...row }));
}

async function sampleWork(load: Load): Promise<Sample> {
  await burst(load, LEAD_IN_MS, Infinity);
  const sample = await burst(load, ROUND_MS, Infinity);
  // A server closes idle connections, and the next burst could meet one as it goes.
  load.client.close();
  return sample;
}
