// Usage: node scripts/install.js [folder...]
// Brings node_modules in line with the lock file, at the top of the checkout and in each folder.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readJson, root } from './lib/project.js';
import { npm } from './lib/run.js';

// npm writes this record of the tree last, so an interrupted install has none.
const RECORD = 'node_modules/.package-lock.json';

function matchesLock(folder) {
  const installed = readJson(folder, RECORD).packages;
  return Object.entries(readJson(folder, 'package-lock.json').packages).every(
    ([path, { version, optional }]) =>
      path === '' || (path in installed ? installed[path].version === version : optional),
  );
}

for (const folder of ['.', ...process.argv.slice(2)]) {
  const cwd = resolve(root, folder);
  const fresh = !existsSync(resolve(cwd, RECORD));
  if (!fresh && matchesLock(cwd)) continue;

  console.error(`Installing dependencies in ${cwd}`);
  // `npm ci` empties node_modules first, which would break a watcher or an editor that is using it.
  const command = fresh ? ['ci'] : ['install', '--no-save'];
  npm([...command, '--include=dev', '--ignore-scripts', '--loglevel=error'], { cwd });
}
