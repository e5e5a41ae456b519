import { CONTENDERS } from '../contenders.js';
import { MODERN } from '../harness/client.js';
import type { WorkFigures } from '../measure.js';
import { figure } from './tables.js';

const WIDTH = 760;
const TOP = 48;
const ROW = 28;
const LABELS = 250;
const LONGEST_BAR = 420;

/** A bar for the server CPU of each contender's `tools/call`, as SVG. */
export function chart(work: readonly WorkFigures[]): string {
  const rows = work
    .filter(({ method, era }) => method === 'tools/call' && era === MODERN)
    .sort((a, b) => a.cpuMicros - b.cpuMicros);
  const most = rows.at(-1)?.cpuMicros ?? 1;
  const bars = rows.flatMap(({ contender, cpuMicros }, index) => {
    const y = TOP + index * ROW;
    const width = Math.round((cpuMicros / most) * LONGEST_BAR);
    const fill = contender.startsWith('ours') ? '#3b55d9' : '#a9b0bd';
    return [
      `<text x="${LABELS - 10}" y="${y + 14}" text-anchor="end">${CONTENDERS[contender].label}</text>`,
      `<rect x="${LABELS}" y="${y}" width="${width}" height="19" rx="2" fill="${fill}"/>`,
      `<text x="${LABELS + width + 8}" y="${y + 14}">${figure(cpuMicros)} µs</text>`,
    ];
  });
  const height = TOP + rows.length * ROW + 10;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="13" fill="#1c2030">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<text x="16" y="26" font-size="15" font-weight="bold">Server CPU for one tool call in ${MODERN} (less is better)</text>`,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
