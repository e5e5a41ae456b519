import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entryPoints } from '../lib/entry-points.js';
import { manifest, root } from '../lib/project.js';

/**
 * Copies the built declarations to `folder`, where a subpath imports another by its public name,
 * from an installed copy. A sibling's report would otherwise repeat every type of core that it uses.
 */
export function stageDeclarations(folder) {
  const built = join(root, 'dist/esm');
  const installed = join(folder, 'node_modules', manifest.name);
  rmSync(folder, { recursive: true, force: true });
  cpSync(built, join(installed, 'dist/esm'), { recursive: true });
  cpSync(join(root, 'package.json'), join(installed, 'package.json'));
  writeFileSync(
    join(folder, 'package.json'),
    JSON.stringify({ name: manifest.name, version: manifest.version, type: manifest.type }),
  );

  const specifiers = new Map(entryPoints.map((entry) => [entry.folder, entry.specifier]));
  for (const name of readdirSync(built, { recursive: true })) {
    if (!name.endsWith('.d.ts')) continue;
    const text = readFileSync(join(built, name), 'utf8').replace(
      /(?:\.\.\/)+([\w-]+)\/index\.js/g,
      (path, target) =>
        join(name, '..', path) === join(target, 'index.js')
          ? (specifiers.get(target) ?? path)
          : path,
    );
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}
