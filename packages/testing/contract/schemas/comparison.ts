import { finding, gravity, VERDICTS, type Finding } from '../finding.js';
import { Budget } from './budget.js';
import { compareUnions } from './compare-unions.js';
import { SchemaDocument } from './document.js';
import { atNearestPlaces } from './places.js';
import { VariantReader } from './variant-reader.js';
import type { Schemas } from './variant.js';

const MAX_PLACES = 10;

/** Which way values travel: from the client, or to it. */
export type Direction = 'input' | 'output';

/** The comparison of two documents. Each pair of their parts is compared once a round. */
export class Comparison {
  readonly budget = new Budget();
  readonly before: VariantReader;
  readonly after: VariantReader;
  private readonly done = new Map<string, Finding[]>();
  private readonly open = new Map<string, { recurs: boolean }>();
  /** The gravity that a pair is taken to have where it is met within itself. */
  private readonly assumed = new Map<string, number>();
  private settled = false;

  constructor(
    before: unknown,
    after: unknown,
    readonly direction: Direction,
  ) {
    this.before = new VariantReader(new SchemaDocument(before), this.budget);
    this.after = new VariantReader(new SchemaDocument(after), this.budget);
  }

  /** A recursive type is first assumed unchanged. If that proves wrong, all is compared again. */
  run(): Finding[] {
    let findings: Finding[] = [];
    while (!this.settled) {
      this.settled = true;
      this.done.clear();
      findings = this.compare([this.before.document.root], [this.after.document.root]);
    }
    return findings;
  }

  compare(before: Schemas, after: Schemas): Finding[] {
    if (before.length === 0 && after.length === 0) return [];
    const key = `${this.before.keyOf(before)}/${this.after.keyOf(after)}`;
    const findings = this.done.get(key) ?? this.echo(key) ?? this.compareAnew(key, before, after);
    this.budget.spend(1 + findings.length);
    return findings;
  }

  /** Whether two schemas take the very same values. */
  areEquivalent(before: unknown, after: unknown): boolean {
    return gravity(this.compare([before], [after])) === 0;
  }

  /** A change after which fewer values are valid. */
  narrowed(message: string): Finding {
    return finding(this.direction === 'input' ? 'breaking' : 'safe', message);
  }

  /** A change after which more values are valid. */
  widened(message: string): Finding {
    return finding(this.direction === 'input' ? 'safe' : 'breaking', message);
  }

  private compareAnew(key: string, before: Schemas, after: Schemas): Finding[] {
    const pair = { recurs: false };
    this.open.set(key, pair);
    const all = this.budget.descend(() =>
      compareUnions(this.before.variantsOf(before), this.after.variantsOf(after), this),
    );
    this.open.delete(key);
    // Within a recursive type the places have no end, so one stands for them all.
    const findings = atNearestPlaces(all, key, pair.recurs ? 1 : MAX_PLACES);
    this.done.set(key, findings);
    if (pair.recurs && gravity(findings) > (this.assumed.get(key) ?? 0)) {
      this.assumed.set(key, gravity(findings));
      this.settled = false;
    }
    return findings;
  }

  private echo(key: string): Finding[] | undefined {
    const pair = this.open.get(key);
    if (pair === undefined) return undefined;
    pair.recurs = true;
    const verdict = VERDICTS[this.assumed.get(key) ?? 0] ?? 'breaking';
    if (verdict === 'wording') return [];
    return [{ ...finding(verdict, 'Its recursive type changed.'), echo: true, origin: verdict }];
  }
}
