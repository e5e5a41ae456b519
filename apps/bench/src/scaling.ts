// Shows that the server's work grows no faster than its input.
import { Client } from './harness/client.js';
import { quantile } from './harness/load.js';
import { ServerProcess } from './harness/server-process.js';
import { HTTP_CASES, STDIO_CASE, type Case } from './scaling/cases.js';
import { StdioServer } from './scaling/stdio-server.js';

const FACTOR = 10;
/** Linear work gives at most 10, and quadratic work up to 100. Between them is room for the collector. */
const MAX_RATIO = 20;
const ROUNDS = 5;
const BURST_MS = 60;

interface Target {
  /** Gives a function that sends the request, and resolves to the text of its reply. */
  prepare(method: string, params: Record<string, unknown>): () => Promise<string>;
  cpuMicros(): Promise<number>;
}

async function cpuPerRequest(target: Target, each: Case, size: number): Promise<number> {
  const send = target.prepare(each.method, each.params(size));
  const before = await target.cpuMicros();
  const began = performance.now();
  let count = 0;
  for (; count < 2 || performance.now() - began < BURST_MS; count++) {
    const reply = await send();
    if (!reply.includes(each.expected(size))) {
      throw new Error(`"${each.name}" got the wrong reply: ${reply.slice(0, 300)}`);
    }
  }
  return ((await target.cpuMicros()) - before) / count;
}

/** Prints the row of one case, and gives whether it is linear. */
async function report(target: Target, each: Case): Promise<boolean> {
  const small: number[] = [];
  const large: number[] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    small.push(await cpuPerRequest(target, each, each.size));
    large.push(await cpuPerRequest(target, each, each.size * FACTOR));
  }
  // The first round only warms up.
  const once = quantile(small.slice(1), 0.5);
  const tenfold = quantile(large.slice(1), 0.5);
  const isLinear = tenfold / once <= MAX_RATIO;
  const cells = [
    each.name,
    each.size.toLocaleString('en'),
    (once / 1000).toFixed(2),
    (tenfold / 1000).toFixed(2),
    `${(tenfold / once).toFixed(1)}${isLinear ? '' : ' (worse than linear)'}`,
  ];
  console.log(`| ${cells.join(' | ')} |`);
  return isLinear;
}

const script = new URL('scaling/server.js', import.meta.url);
const verdicts: boolean[] = [];
console.log(`| Input | Size | CPU ms | CPU ms at ${FACTOR} times | Ratio |\n|---|--:|--:|--:|--:|`);

const server = await ServerProcess.start({ script });
// The 2025 form, as the later one repeats the URI in a header, which Node bounds.
const client = new Client(server.port, '2025-11-25');
const overHttp: Target = {
  prepare(method, params) {
    const request = client.prepare(method, params);
    return async () => (await client.send(request)).text;
  },
  cpuMicros: async () => (await server.measure()).cpuMicros,
};
for (const each of HTTP_CASES) verdicts.push(await report(overHttp, each));
client.close();
await server.stop();

const overStdio = new StdioServer(script);
verdicts.push(await report(overStdio, STDIO_CASE));
overStdio.stop();

if (verdicts.includes(false)) process.exitCode = 1;
