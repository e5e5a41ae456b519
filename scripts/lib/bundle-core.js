import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './project.js';
import { runTool } from './run.js';

/**
 * Joins the ESM build of core and protocol into core's entry, the only file of theirs that anyone
 * imports. Node's loader would spend a good part of start-up on their two hundred files.
 * The declarations stay as they are.
 */
export function bundleCore() {
  const entry = join(root, 'dist/esm/core/index.js');
  // Not esbuild, which renames classes, whose names Nest's log and errors show.
  const options = ['--input', entry, '--file', entry, '--format', 'es', '--silent'];
  runTool('rollup/dist/bin/rollup', options);
  for (const folder of ['dist/esm/core', 'dist/esm/protocol']) {
    for (const name of readdirSync(join(root, folder), { recursive: true })) {
      const file = join(root, folder, name);
      if (file.endsWith('.js') && file !== entry) rmSync(file);
    }
  }
}
