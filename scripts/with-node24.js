// Usage: node scripts/with-node24.js program [argument...]
// Runs a program with Node 24 first on PATH. The first run installs it from conda-forge.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { root } from './lib/project.js';
import { run } from './lib/run.js';

const folder = join(root, 'node_modules/.cache/node24');
const bin = join(folder, 'bin');
const versionOf = (program) => spawnSync(program, ['--version'], { encoding: 'utf8' }).stdout;

if (!versionOf(join(bin, 'node'))?.startsWith('v24.')) {
  if (!versionOf('micromamba')) {
    console.error('Put micromamba on PATH: it is needed to install Node 24 from conda-forge.');
    process.exit(1);
  }
  // What an interrupted install has left.
  rmSync(folder, { recursive: true, force: true });
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', folder, ...channel, 'nodejs=24']);
}

const [program, ...args] = process.argv.slice(2);
run(program, args, { env: { ...process.env, PATH: bin + delimiter + process.env.PATH } });
