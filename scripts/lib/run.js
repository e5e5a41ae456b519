import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from './project.js';

/**
 * Runs a program to its end, and ends this process if it fails. Its output goes to stderr, which
 * keeps stdout clean for `npm pack --json` and for a server on stdio.
 */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    stdio: ['ignore', 2, 2],
    ...options,
  });
  if (status === 0) return;
  console.error(`Failed: ${[program, ...args].join(' ')}`, error?.message ?? '');
  process.exit(status ?? 1);
}

/** Runs a script from the checkout's `node_modules`. */
export function runTool(script, args, options) {
  run(process.execPath, [join(root, 'node_modules', script), ...args], options);
}

/** Runs npm, which on Windows is a batch file and needs a shell. */
export function npm(args, options) {
  run('npm', args, { shell: process.platform === 'win32', ...options });
}
