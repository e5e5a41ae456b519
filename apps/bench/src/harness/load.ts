import type { Client, Prepared, Reply } from './client.js';
import type { ServerProcess } from './server-process.js';

/** What one burst of requests cost. */
export interface Sample {
  readonly cpuMicros: number;
  readonly perSecond: number;
  readonly p99Ms: number;
}

export interface Load {
  readonly server: ServerProcess;
  readonly client: Client;
  readonly request: Prepared;
  readonly isSuccess: (result: NonNullable<Reply['result']>) => boolean;
}

export const CONNECTIONS = 8;

/** Keeps the connections busy until the time or the count is reached. Any reply but a success throws. */
export async function burst(load: Load, durationMs: number, maxCount: number): Promise<Sample> {
  const { server, client, request, isSuccess } = load;
  const latencies: number[] = [];
  const before = await server.measure();
  const began = performance.now();
  const connection = async (): Promise<void> => {
    while (performance.now() - began < durationMs && latencies.length < maxCount) {
      const sent = performance.now();
      const { status, result, text } = await client.send(request);
      latencies.push(performance.now() - sent);
      if (status !== 200 || !result || !isSuccess(result)) {
        throw new Error(`A reply was no success: ${status} ${text.slice(0, 300)}`);
      }
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  const seconds = (performance.now() - began) / 1000;
  const after = await server.measure();
  return {
    cpuMicros: (after.cpuMicros - before.cpuMicros) / latencies.length,
    perSecond: latencies.length / seconds,
    p99Ms: quantile(latencies, 0.99),
  };
}

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? NaN;
}

/** The median of each field. */
export function medians<T extends object>(samples: readonly T[]): T {
  const fields = Object.keys(samples[0] ?? {}) as (keyof T)[];
  const median = (field: keyof T): number =>
    quantile(
      samples.map((each) => each[field] as number),
      0.5,
    );
  return Object.fromEntries(fields.map((field) => [field, median(field)])) as T;
}
