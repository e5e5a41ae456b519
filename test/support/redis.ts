import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listenOnLoopback } from './loopback.js';

export type RunningRedis = Awaited<ReturnType<typeof startRedis>>;

export async function freePort(): Promise<number> {
  const { port, close } = await listenOnLoopback(createServer());
  await close();
  return port;
}

/** Starts a real Redis on loopback. It keeps its port and its append-only file over `kill` and `start`. */
export async function startRedis(program: string) {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), 'redis-'));
  const settings = { bind: '127.0.0.1', port, dir, appendonly: 'yes', save: '' };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  let child: ChildProcess | undefined;

  async function start() {
    const started = (child = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'] }));
    let output = '';
    await new Promise<void>((resolve, reject) => {
      started.stdout.on('data', (chunk: Buffer) => {
        output += chunk.toString();
        if (output.includes('Ready to accept connections')) resolve();
      });
      started.once('close', () => reject(new Error(`Redis ended:\n${output}`)));
    });
  }

  async function kill() {
    const running = child;
    child = undefined;
    if (running?.kill('SIGKILL')) await once(running, 'close');
  }

  await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    start,
    kill,
    /** SIGSTOP makes it fall silent with its connections open, and SIGCONT wakes it. */
    signal: (name: 'SIGSTOP' | 'SIGCONT') => child?.kill(name),
    async close() {
      await kill();
      rmSync(dir, { recursive: true });
    },
  };
}
