import { readFile, writeFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { measureStart, measureWork, type WorkFigures } from './measure.js';
import { chart } from './report/chart.js';
import { tables } from './report/tables.js';
import { judge } from './report/targets.js';
import { WORKLOADS, type Method } from './workloads.js';

const PARTS = [...Object.keys(WORKLOADS), 'start-up'];
const DOCS = new URL('../../../docs/', import.meta.url);
const FIGURES = /(?<=<!-- figures -->\n\n).*(?=\n\n<!-- \/figures -->)/s;

const { values } = parseArgs({
  options: {
    rounds: { type: 'string', default: '25' },
    only: { type: 'string', multiple: true },
    'write-docs': { type: 'boolean' },
  },
});
const rounds = Number(values.rounds);
const parts = values.only ?? PARTS;
if (!Number.isInteger(rounds) || rounds < 1 || rounds > 99)
  throw new Error('--rounds takes 1 to 99');
if (!parts.every((part) => PARTS.includes(part)))
  throw new Error(`--only takes ${PARTS.join(', ')}`);
if (values['write-docs'] && values.only) throw new Error('--write-docs needs a whole run');

const work: WorkFigures[] = [];
for (const method of parts.filter((part): part is Method => part in WORKLOADS)) {
  console.error(`Measuring ${method}`);
  work.push(...(await measureWork(method, rounds)));
}
const start = parts.includes('start-up') ? await measureStart(rounds) : [];
const verdicts = judge(work, start);
const report = tables(verdicts, work, start, rounds);
console.log(report);

if (values['write-docs']) {
  const page = new URL('performance.md', DOCS);
  await writeFile(
    page,
    (await readFile(page, 'utf8')).replace(FIGURES, () => report),
  );
  await writeFile(new URL('images/benchmark.svg', DOCS), chart(work));
}
process.exitCode = verdicts.every(({ met }) => met) ? 0 : 1;
