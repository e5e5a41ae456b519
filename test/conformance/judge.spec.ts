import type { ExpectedFailure } from './expected-failures.js';
import { judge } from './judge.js';
import type { Check } from './run-suite.js';

const pass: Check = { id: 'a', status: 'SUCCESS' };
const fail: Check = { id: 'b', status: 'FAILURE', errorMessage: 'wrong' };
const whole: ExpectedFailure = { needs: ['tasks'] };
const partly: ExpectedFailure = { needs: ['tasks'], checks: ['b'] };

describe('judging a scenario', () => {
  it.each<[string, string, Check[] | undefined, ExpectedFailure | undefined]>([
    ['a missing one', 'did not run', undefined, undefined],
    ['a missing one that is listed', 'did not run', undefined, whole],
    ['a failure', 'b: wrong', [pass, fail], undefined],
    ['a warning', 'b: WARNING', [pass, { id: 'b', status: 'WARNING' }], undefined],
    ['a skip', 'b was skipped', [pass, { id: 'b', status: 'SKIPPED' }], undefined],
    [
      'one that proves nothing',
      'No check passed',
      [{ ...pass, id: 'wire-schema-valid' }],
      undefined,
    ],
    ['a listed one that passes', 'no longer fails', [pass], whole],
    ['a listed check that passes', 'b no longer fails', [pass, { ...pass, id: 'b' }], partly],
    ['a failure beside a listed check', 'c: wrong', [pass, fail, { ...fail, id: 'c' }], partly],
  ])('refuses %s', (_case, problem, checks, expected) => {
    expect(judge('scenario', checks, expected)).toEqual([expect.stringContaining(problem)]);
  });

  it('accepts a pass, and the failures that are listed', () => {
    expect(judge('scenario', [pass])).toEqual([]);
    expect(judge('scenario', [fail], whole)).toEqual([]);
    expect(judge('scenario', [pass, fail], partly)).toEqual([]);
  });
});
