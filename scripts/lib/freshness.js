import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from './project.js';

/** A digest of files and folders. Contents count rather than times, which git does not keep. */
function digest(paths) {
  const hash = createHash('sha256');
  const add = (path) => {
    const absolute = join(root, path);
    if (!existsSync(absolute) || path.endsWith('.spec.ts')) return;
    if (statSync(absolute).isDirectory()) {
      for (const name of readdirSync(absolute).sort()) add(join(path, name));
    } else {
      hash.update(`${path}\0`).update(readFileSync(absolute)).update('\0');
    }
  };
  paths.forEach(add);
  return hash.digest('hex');
}

/** Calls `build` unless both inputs and outputs are as its last successful run left them. */
export function buildIfStale({ name, inputs, outputs, build }) {
  const stamp = join(root, 'dist/.stamps', name);
  // Taken first, so that a file saved during the build leaves the result stale.
  const sources = digest(inputs);
  const state = () => `${sources} ${digest(outputs)}`;
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === state()) return;

  console.error(`Building ${name}`);
  for (const path of outputs) rmSync(join(root, path), { recursive: true, force: true });
  rmSync(stamp, { force: true });
  build();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, state());
}
