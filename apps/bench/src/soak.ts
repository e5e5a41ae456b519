import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, MODERN, type Prepared, type Reply } from './harness/client.js';
import { CONNECTIONS } from './harness/load.js';
import { ServerProcess } from './harness/server-process.js';
import { WORKLOADS } from './workloads.js';

const WARM_UP = 25_000;
const REQUESTS = 500_000;
const SUBSCRIPTIONS = 5000;
const MAX_GROWTH_MB = 10;
const MAX_SUBSCRIPTION_KB = 30;

const server = await ServerProcess.start({
  script: new URL('./servers/soaked.js', import.meta.url),
  env: { TOOLS: 10, TEMPLATES: 10 },
  nodeOptions: ['--expose-gc', '--max-old-space-size=256'],
});
const modern = new Client(server.port, MODERN);
const legacy = new Client(server.port, '2025-11-25');
const stranger = new Client(server.port, '2025-11-25');
await legacy.initialize();

type Step = () => Promise<unknown>;

const call = WORKLOADS['tools/call'];
const read = WORKLOADS['resources/read'];
const listen = modern.prepare('subscriptions/listen', {
  notifications: { toolsListChanged: true, resourceSubscriptions: [read.params.uri] },
});
const isCall = ({ result }: Reply): boolean => result !== undefined && call.isSuccess(result);
const isRead = ({ result }: Reply): boolean => result !== undefined && read.isSuccess(result);

/** 25 requests, so each of the single ones happens 20,000 times. */
const MIX: Step[] = [
  ...Array<Step>(7).fill(expecting(modern, modern.prepare('tools/call', call.params), isCall)),
  ...Array<Step>(7).fill(expecting(legacy, legacy.prepare('tools/call', call.params), isCall)),
  expecting(modern, modern.prepare('resources/read', read.params), isRead),
  expecting(modern, modern.prepare('tools/list', {}), ({ result }) => Array.isArray(result?.tools)),
  expecting(
    modern,
    modern.prepare('tools/call', { name: 'echo' }),
    ({ result }) => result?.isError === true,
  ),
  expecting(modern, modern.prepare('tools/call', { name: 'absent' }), ({ text }) =>
    text.includes('-32602'),
  ),
  expecting(
    modern,
    modern.prepare('tools/call', { name: 'announce' }),
    ({ result }) => Boolean(result) && !result?.isError,
  ),
  expecting(
    modern,
    modern.prepare('tools/call', { name: 'ask' }),
    ({ result }) => result?.resultType === 'input_required',
  ),
  () => stranger.initialize(),
  dropping(legacy, legacy.prepare('tools/call', { name: 'ask' })),
  dropping(legacy, { ...legacy.prepare('ping', {}), body: '' }),
  dropping(modern, modern.prepare('tools/call', { name: 'linger', _meta: { progressToken: 1 } })),
  dropping(modern, listen),
];

function expecting(client: Client, request: Prepared, isExpected: (reply: Reply) => boolean): Step {
  return async () => {
    const reply = await client.send(request);
    if (!isExpected(reply)) throw new Error(`Unexpected reply to ${request.body}: ${reply.text}`);
  };
}

function dropping(client: Client, request: Prepared): Step {
  return async () => (await openStream(client, request)).destroy();
}

async function openStream(client: Client, request: Prepared): Promise<IncomingMessage> {
  const response = await client.open(request);
  if (response.headers['content-type'] !== 'text/event-stream')
    throw new Error(`No stream for ${request.body}`);
  await once(response, 'data');
  return response;
}

async function repeat(
  count: number,
  step: (index: number) => Promise<unknown> | undefined,
): Promise<void> {
  let next = 0;
  const connection = async (): Promise<void> => {
    while (next < count) await step(next++);
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
}

async function settledHeap(): Promise<number> {
  // The server has yet to hear of the last connections that were dropped.
  await sleep(500);
  return (await server.measure('collect')).heapBytes;
}

const mixed = (index: number): Promise<unknown> | undefined => MIX[index % MIX.length]?.();
await repeat(WARM_UP, mixed);
const warm = await settledHeap();
await repeat(REQUESTS, mixed);
const soaked = await settledHeap();
const streams: IncomingMessage[] = [];
await repeat(SUBSCRIPTIONS, async () => streams.push(await openStream(modern, listen)));
const eachKilobytes = ((await settledHeap()) - soaked) / SUBSCRIPTIONS / 1e3;
for (const stream of streams) stream.destroy();
for (const client of [modern, legacy, stranger]) client.close();
await server.stop();

const growth = (soaked - warm) / 1e6;
console.log(`Heap when warm: ${(warm / 1e6).toFixed(1)} MB`);
console.log(`Growth over ${REQUESTS} requests: ${growth.toFixed(1)} MB (at most ${MAX_GROWTH_MB})`);
console.log(
  `Each of ${SUBSCRIPTIONS} subscriptions: ${eachKilobytes.toFixed(1)} kB (at most ${MAX_SUBSCRIPTION_KB})`,
);
process.exitCode = growth <= MAX_GROWTH_MB && eachKilobytes <= MAX_SUBSCRIPTION_KB ? 0 : 1;
