import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Usage } from '../servers/probe.js';

/** A script that listens on loopback and sends its port, and the environment that configures it. */
export interface ServerSpec {
  readonly script: URL;
  readonly env?: Readonly<Record<string, string | number>>;
  readonly nodeOptions?: readonly string[];
}

const PROBE = new URL('../servers/probe.js', import.meta.url);
const DEADLINE_MS = 60_000;

/** One server in a process of its own. It ends with the harness. */
export class ServerProcess {
  private constructor(
    private readonly child: ChildProcess,
    readonly port: number,
    /** From the fork until it listened. */
    readonly startMs: number,
  ) {}

  static async start({ script, env = {}, nodeOptions = [] }: ServerSpec): Promise<ServerProcess> {
    const began = performance.now();
    const child = fork(script, {
      env: { ...process.env, NODE_ENV: 'production', ...(env as NodeJS.ProcessEnv) },
      execArgv: ['--import', PROBE.href, ...nodeOptions],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    const { port } = await nextMessage<{ port: number }>(child);
    return new ServerProcess(child, port, performance.now() - began);
  }

  /** `collect` first runs the garbage collector, in a server started with --expose-gc. */
  measure(request: 'usage' | 'collect' = 'usage'): Promise<Usage> {
    this.child.send(request);
    return nextMessage(this.child);
  }

  async stop(): Promise<void> {
    if (!this.child.connected) return;
    this.child.disconnect();
    await once(this.child, 'exit');
  }
}

async function nextMessage<T>(child: ChildProcess): Promise<T> {
  const gone = new AbortController();
  const abort = (): void => gone.abort(new Error(`${child.spawnargs.at(-1)} has ended or hangs`));
  const deadline = setTimeout(abort, DEADLINE_MS);
  child.once('exit', abort);
  try {
    const [message] = (await once(child, 'message', { signal: gone.signal })) as [T];
    return message;
  } finally {
    clearTimeout(deadline);
    child.off('exit', abort);
  }
}
