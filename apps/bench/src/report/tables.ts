import { cpus, totalmem } from 'node:os';
import { CONTENDERS } from '../contenders.js';
import { ERAS, MODERN } from '../harness/client.js';
import type { StartFigures, WorkFigures } from '../measure.js';
import type { Verdict } from './targets.js';

/** The figures of one run, as Markdown. */
export function tables(
  verdicts: readonly Verdict[],
  work: readonly WorkFigures[],
  start: readonly StartFigures[],
  rounds: number,
): string {
  const cores = cpus();
  const machine = `${cores.length} cores (${cores[0]?.model.trim()}) and ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return [
    `Medians of ${rounds} rounds, with Node ${process.versions.node} on ${process.platform}, ${machine}.`,
    `Where a cell has two figures, they are for ${ERAS.join(' and ')}.`,
    table(
      ['Ratio', 'Measured', 'Target', 'Met'],
      verdicts.map(({ claim, ratios, target, met }) => [
        claim,
        ratios.map(figure).join(' / '),
        target,
        met ? 'yes' : '**no**',
      ]),
    ),
    table(['Request', 'Server', 'CPU, µs', 'Per second', 'p99, ms'], workRows(work)),
    table(
      ['Server', 'Start-up, ms', 'Resident memory, MB'],
      start.map((row) => [
        CONTENDERS[row.contender].label,
        figure(row.startMs),
        figure(row.rssMegabytes),
      ]),
    ),
  ].join('\n\n');
}

export function figure(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

function workRows(work: readonly WorkFigures[]): string[][] {
  return work
    .filter(({ era }) => era === MODERN)
    .map(({ method, contender }) => {
      const eras = work.filter((row) => row.method === method && row.contender === contender);
      const fields = (['cpuMicros', 'perSecond', 'p99Ms'] as const).map((field) =>
        eras.map((row) => figure(row[field])).join(' / '),
      );
      return [`\`${method}\``, CONTENDERS[contender].label, ...fields];
    });
}

function table(head: readonly string[], rows: readonly string[][]): string {
  const widths = head.map((_title, at) =>
    Math.max(...[head, ...rows].map((row) => row[at]?.length ?? 0), 3),
  );
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}
