// Usage: node scripts/api-report.js [--update]
// Holds the built package's declarations against the reports in api/, or with --update rewrites them.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { extractReports } from './api/extract.js';
import { findFlaws } from './api/flaws.js';
import { root } from './lib/project.js';

const update = process.argv.includes('--update');
const reports = extractReports();
const problems = [];

for (const name of new Set([...reports.keys(), ...readdirSync(join(root, 'api'))])) {
  const path = join(root, 'api', name);
  const report = reports.get(name);
  const recorded = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  if (report) problems.push(...findFlaws(report).map((flaw) => `api/${name}: ${flaw}`));
  if (report === recorded) continue;

  if (!update) {
    problems.push(`api/${name}: The API has changed. Run "npm run api:update", and read the diff.`);
  } else if (report) {
    writeFileSync(path, report);
  } else {
    rmSync(path);
  }
}

for (const problem of problems) console.log(problem);
console.log(`Reports: ${reports.size}. Problems: ${problems.length}.`);
process.exitCode = problems.length > 0 ? 1 : 0;
