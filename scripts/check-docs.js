// Usage: node scripts/check-docs.js [page or folder...]
// Checks the manual's relative links, and compiles its TypeScript examples.
import { compileExamples } from './docs/compile-examples.js';
import { readPages } from './docs/read-pages.js';
import { root } from './lib/project.js';

const given = process.argv.slice(2);
const { pages, examples, brokenLinks } = await (given.length > 0
  ? readPages(process.cwd(), given)
  : readPages(root, ['*.md', 'docs']));
const problems = [...brokenLinks, ...compileExamples(examples)];

for (const { page, line, message } of problems) console.log(`${page}:${line}: ${message}`);
console.log(`Pages: ${pages.length}. Examples: ${examples.length}. Problems: ${problems.length}.`);
process.exitCode = problems.length > 0 ? 1 : 0;
