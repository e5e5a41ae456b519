import { EXPECTED_FAILURES, NO_VERDICT } from './expected-failures.js';
import { judge } from './judge.js';
import { runSuite, scenariosOf, SUITE_DEADLINE_MS, type SuiteResults } from './run-suite.js';

/** Declares one test for each scenario. `url` is asked late, once the server has started. */
export function describeConformance(url: () => string, revision: string) {
  describe(`the official suite for ${revision}`, () => {
    const scenarios = scenariosOf(revision);
    const expectedFailures = EXPECTED_FAILURES[revision] ?? {};
    let results: SuiteResults;
    beforeAll(
      async () => void (results = await runSuite(url(), revision)),
      SUITE_DEADLINE_MS + 5000,
    );

    it('runs every scenario, the listed ones among them', () => {
      expect([...results.keys()].sort()).toEqual([...scenarios].sort());
      expect(Object.keys(expectedFailures).filter((name) => !results.has(name))).toEqual([]);
    });

    for (const scenario of scenarios) {
      const expected = expectedFailures[scenario];
      const unlisted =
        scenario in NO_VERDICT ? `has no verdict: ${NO_VERDICT[scenario]}` : 'passes';
      const outcome = expected ? `fails for want of ${expected.needs.join(' and ')}` : unlisted;
      it(`${scenario} ${outcome}`, () => {
        expect(judge(scenario, results.get(scenario), expected)).toEqual([]);
      });
    }
  });
}
