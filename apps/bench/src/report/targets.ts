import type { ContenderName } from '../contenders.js';
import { ERAS } from '../harness/client.js';
import { quantile } from '../harness/load.js';
import type { StartFigures, WorkFigures } from '../measure.js';
import type { Method } from '../workloads.js';

/** One ratio or difference, in each era where there are eras. */
export interface Verdict {
  readonly claim: string;
  readonly target: string;
  readonly ratios: readonly number[];
  readonly met: boolean;
}

type Bound = readonly ['at most' | 'at least', number];

/** The claim, and then what is divided by what. */
const WORK_TARGETS: readonly (readonly [string, Method, ContenderName, ContenderName, Bound])[] = [
  [
    'A call against a plain controller, Express',
    'tools/call',
    'ours',
    'express',
    ['at most', 1.05],
  ],
  [
    'A call against a plain controller, Fastify',
    'tools/call',
    'oursFastify',
    'fastify',
    ['at most', 1.2],
  ],
  ['A call of @rekog/mcp-nest against ours', 'tools/call', 'rekog', 'ours', ['at least', 2]],
  [
    'A call with DTO, scope and audit against a plain one',
    'tools/call',
    'oursGuarded',
    'ours',
    ['at most', 1.5],
  ],
  ['A signed-in call against an open one', 'tools/call', 'oursSignedIn', 'ours', ['at most', 1.3]],
  [
    "A call of a source's tool against a declared one",
    'tools/call',
    'oursSource',
    'ours',
    ['at most', 1.3],
  ],
  [
    "A route's tool against the same REST request, Express",
    'route',
    'route',
    'rest',
    ['at most', 2],
  ],
  [
    "A route's tool against the same REST request, Fastify",
    'route',
    'routeFastify',
    'restFastify',
    ['at most', 2.5],
  ],
  ['A call among 1,000 tools against 10', 'tools/call', 'oursMany', 'ours', ['at most', 1.1]],
  [
    'A read among 1,000 templates against 10',
    'resources/read',
    'oursTemplates',
    'ours',
    ['at most', 1.3],
  ],
  [
    'A list of 1,000 tools by @rekog/mcp-nest against ours',
    'tools/list',
    'rekogMany',
    'oursMany',
    ['at least', 100],
  ],
  [
    'The same, with a scope guard on each of ours',
    'tools/list',
    'rekogMany',
    'oursGuardedMany',
    ['at least', 40],
  ],
  [
    "A list behind AuthGuard('jwt') against an unguarded one",
    'tools/list',
    'oursPassportMany',
    'oursMany',
    ['at most', 5],
  ],
];

const START_TARGETS = [
  ['Start-up time with 1,000 tools against a plain app', 'startMs', ['at most', 1.5]],
  ['Its memory against a plain app', 'rssMegabytes', ['at most', 1.4]],
] as const;

/** Judges the targets whose figures have been measured. */
export function judge(work: readonly WorkFigures[], start: readonly StartFigures[]): Verdict[] {
  const ofWork = WORK_TARGETS.map(([claim, method, above, below, bound]) => {
    const ratios = ERAS.map((era) => {
      const rows = work.filter((row) => row.method === method && row.era === era);
      return compare(rows, above, below, (a, b) => a.cpuMicros / b.cpuMicros);
    });
    return verdict(claim, ratios, bound);
  });
  const ofStart = START_TARGETS.map(([claim, field, bound]) =>
    verdict(claim, [compare(start, 'oursMany', 'express', (a, b) => a[field] / b[field])], bound),
  );
  const ofRoutes = verdict(
    'Milliseconds that 300 tools of routes add to start-up',
    [compare(start, 'routesMany', 'restMany', (a, b) => a.startMs - b.startMs)],
    ['at most', 300],
  );
  return [...ofWork, ...ofStart, ofRoutes].filter(({ ratios }) => !ratios.some(Number.isNaN));
}

/** The median of what each round gives by itself, as the machine's speed drifts between rounds. */
function compare<T>(
  rows: readonly { readonly contender: ContenderName; readonly rounds: readonly T[] }[],
  first: ContenderName,
  second: ContenderName,
  inOneRound: (first: T, second: T) => number,
): number {
  const roundsOf = (name: ContenderName): readonly T[] =>
    rows.find(({ contender }) => contender === name)?.rounds ?? [];
  const others = roundsOf(second);
  return quantile(
    roundsOf(first).map((sample, round) => inOneRound(sample, others[round] as T)),
    0.5,
  );
}

function verdict(claim: string, ratios: number[], [side, limit]: Bound): Verdict {
  const met = ratios.every((ratio) => (side === 'at most' ? ratio <= limit : ratio >= limit));
  return { claim, target: `${side} ${limit}`, ratios, met };
}
