export interface ExpectedFailure {
  /** The features that the library lacks. */
  needs: 'tasks'[];
  /** The only checks that fail, where the scenario's others cover what is built. */
  checks?: string[];
}

/** By revision and scenario. An entry that passes fails the test, so that it gets removed. */
export const EXPECTED_FAILURES: Record<string, Record<string, ExpectedFailure>> = {
  '2026-07-28': {
    'tasks-lifecycle': { needs: ['tasks'] },
    'tasks-capability-negotiation': { needs: ['tasks'] },
    'tasks-wire-fields': { needs: ['tasks'] },
    'tasks-request-state-removal': { needs: ['tasks'] },
    'tasks-request-headers': { needs: ['tasks'] },
    'tasks-dispatch-and-envelope': { needs: ['tasks'] },
    'tasks-required-task-error': { needs: ['tasks'] },
    'tasks-mrtr-input': { needs: ['tasks'] },
    'tasks-mrtr-composition': { needs: ['tasks'] },
  },
  '2025-11-25': {},
};

/** Scenarios in which the suite judges nothing, with the reason. They do not count as passes. */
export const NO_VERDICT: Record<string, string> = {
  'tasks-status-notifications': 'the suite skips it for every server',
  'server-sse-polling': 'it applies to resumable streams, and the reply is plain JSON',
};

/** The checks that the suite may skip. Any other skip could hide a lost feature. */
export const EXPECTED_SKIPS = [
  // A session id is sealed state with nothing to delete, so DELETE is 405, as the spec allows.
  'server-session-delete-accepted',
  'server-session-terminated-returns-404',
  // Skipped for every server.
  'tasks-status-notifications',
];
