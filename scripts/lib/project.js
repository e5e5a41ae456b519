import { readFileSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The top of the checkout. */
export const root = resolve(fileURLToPath(import.meta.url), '../../..');

/** Parses the JSON file at a path that is absolute or relative to the top of the checkout. */
export function readJson(...path) {
  return JSON.parse(readFileSync(resolve(root, ...path), 'utf8'));
}

export const manifest = readJson('package.json');

/** Every specifier by which a user can import code from the package. */
export const publicNames = Object.keys(manifest.exports)
  .filter((subpath) => subpath !== './package.json')
  .map((subpath) => posix.join(manifest.name, subpath));
