const MAX_STEPS = 1_000_000;
const MAX_DEPTH = 300;

/** Ends the comparison of two schemas. Its message completes "The schema changed but ...". */
export class CannotJudge extends Error {}

/** Bounds the work on one pair of schemas, since unions and references can multiply without end. */
export class Budget {
  private steps = 0;
  private depth = 0;

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) throw new CannotJudge('is too complex to compare');
  }

  /** Runs one level of a recursion. */
  descend<T>(work: () => T): T {
    if (++this.depth > MAX_DEPTH) throw new CannotJudge('nests too deeply to compare');
    const result = work();
    this.depth--;
    return result;
  }
}
