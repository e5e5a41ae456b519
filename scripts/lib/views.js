import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { root } from './project.js';

const STYLESHEET_OR_SCRIPT =
  /<link rel="stylesheet" href="(.+?)" \/>|<script type="module" src="(.+?)"><\/script>/g;

/** esbuild escapes `</script` and `</style`, so what it gives can stand inside those tags. */
function bundle(entry) {
  const options = { bundle: true, minify: true, format: 'esm', target: 'es2022', write: false };
  return buildSync({ ...options, entryPoints: [entry] }).outputFiles[0].text;
}

/** Makes one file, `<output>/<name>.html`, of each `<source>/<name>/index.html` and what it links. */
export function bundleViews(source, output) {
  mkdirSync(join(root, output), { recursive: true });
  for (const entry of readdirSync(join(root, source), { withFileTypes: true })) {
    if (!entry.isDirectory()) continue;
    const folder = join(root, source, entry.name);
    const page = readFileSync(join(folder, 'index.html'), 'utf8').replace(
      STYLESHEET_OR_SCRIPT,
      (_tag, stylesheet, script) =>
        stylesheet
          ? `<style>${bundle(join(folder, stylesheet))}</style>`
          : `<script type="module">${bundle(join(folder, script))}</script>`,
    );
    writeFileSync(join(root, output, `${entry.name}.html`), page);
  }
}
