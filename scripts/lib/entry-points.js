import { posix } from 'node:path';
import { manifest, publicNames } from './project.js';

/** Each specifier that a user can import, with its folder of `packages/`. */
export const entryPoints = publicNames.map((specifier) => ({
  specifier,
  folder: specifier === manifest.name ? 'core' : posix.basename(specifier),
}));
