import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { Usage } from '../servers/probe.js';

const PROBE = new URL('../servers/probe.js', import.meta.url);
const DEADLINE_MS = 60_000;

/** A server in a process of its own that is spoken to on stdio, a request at a time. */
export class StdioServer {
  private readonly child: ChildProcess;
  private readonly lines: NodeJS.EventEmitter;

  constructor(script: URL) {
    this.child = fork(script, {
      env: { ...process.env, NODE_ENV: 'production', TRANSPORT: 'stdio' },
      execArgv: ['--import', PROBE.href],
      stdio: ['pipe', 'pipe', 'inherit', 'ipc'],
    });
    this.lines = createInterface(this.child.stdout as Readable);
  }

  prepare(method: string, params: Record<string, unknown>): () => Promise<string> {
    const line = Buffer.from(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    return () => {
      this.child.stdin?.write(line);
      return next<string>(this.lines, 'line');
    };
  }

  async cpuMicros(): Promise<number> {
    this.child.send('usage');
    return (await next<Usage>(this.child, 'message')).cpuMicros;
  }

  stop(): void {
    this.child.disconnect();
  }
}

async function next<T>(emitter: NodeJS.EventEmitter, event: string): Promise<T> {
  const [value] = (await once(emitter, event, { signal: AbortSignal.timeout(DEADLINE_MS) })) as [T];
  return value;
}
