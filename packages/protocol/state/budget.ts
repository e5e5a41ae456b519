import type { McpLimits } from '../wire/limits.js';
import { Ledger } from './ledger.js';
import { Pool, SMALL_BYTES, type McpBudgetRefusalCause } from './pool.js';
import { Turns } from './turns.js';

const DAY_MS = 24 * 60 * 60 * 1000;
export const SESSION_TTL_MS = 30 * DAY_MS;
/** Covers the difference between the clocks of two replicas. */
const CLOCK_MARGIN_MS = 60_000;

/** How long the store remembers that an answer was used. */
export function answerTtlMs(limits: McpLimits): number {
  return limits.answerMs + CLOCK_MARGIN_MS;
}

/** All that one replica holds for its callers, over all of its servers. */
export class Budget {
  readonly uploadBytes: Pool;
  readonly requests: Pool;
  readonly heldBytes: Pool;
  readonly streams: Pool;
  readonly answers: Ledger;
  readonly storedBytes: Ledger;
  readonly turns: Turns = new Turns();

  constructor(
    limits: Required<McpLimits>,
    readonly onRefusal: (name: string, cause: McpBudgetRefusalCause) => void,
  ) {
    const pool = (name: keyof McpLimits, alwaysFits?: number): Pool =>
      new Pool(name, limits, onRefusal, alwaysFits);
    this.uploadBytes = pool('uploadBytes');
    this.requests = pool('requests');
    // Replies cannot be refused, and one caller's may pass the limit. That must not shut out the rest.
    this.heldBytes = pool('heldBytes', SMALL_BYTES);
    this.streams = pool('streams');
    this.answers = new Ledger(pool('answers'), answerTtlMs(limits));
    // No client says that its session has ended, so most records that are a day old are nobody's.
    this.storedBytes = new Ledger(pool('storedBytes'), SESSION_TTL_MS, DAY_MS);
  }

  /** Each as it is now. */
  pools(): Pool[] {
    const { uploadBytes, requests, heldBytes, streams, answers, storedBytes } = this;
    answers.sweep();
    storedBytes.sweep();
    return [uploadBytes, requests, heldBytes, streams, answers.pool, storedBytes.pool];
  }
}
