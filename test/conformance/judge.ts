import { EXPECTED_SKIPS, NO_VERDICT, type ExpectedFailure } from './expected-failures.js';
import type { Check } from './run-suite.js';

/** How a scenario's checks depart from what is expected of it. A warning counts as a failure. */
export function judge(
  scenario: string,
  checks: Check[] | undefined,
  expected?: ExpectedFailure,
): string[] {
  if (!checks?.length) return ['The scenario did not run'];
  const failed = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
  if (expected && !expected.checks) {
    return failed.length > 0 ? [] : ['It no longer fails: take it out of EXPECTED_FAILURES'];
  }

  const excused = expected?.checks ?? [];
  const problems = [
    ...failed
      .filter(({ id }) => !excused.includes(id))
      .map(({ id, status, errorMessage }) => `${id}: ${errorMessage ?? status}`),
    ...excused
      .filter((id) => !failed.some((check) => check.id === id))
      .map((id) => `${id} no longer fails: take it out of EXPECTED_FAILURES`),
    ...checks
      .filter(({ id, status }) => status === 'SKIPPED' && !EXPECTED_SKIPS.includes(id))
      .map(({ id }) => `${id} was skipped`),
  ];

  // The suite adds this check to any scenario that exchanged a message.
  const passed = checks.some(
    ({ id, status }) => status === 'SUCCESS' && id !== 'wire-schema-valid',
  );
  if (passed && scenario in NO_VERDICT)
    problems.push('It has a verdict: take it out of NO_VERDICT');
  if (!passed && !(scenario in NO_VERDICT)) problems.push('No check passed');
  return problems;
}
