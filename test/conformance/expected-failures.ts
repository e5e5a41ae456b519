export interface ExpectedFailure {
  /** The features that the library lacks. */
  needs: ('progress' | 'logging' | 'questions' | 'subscriptions' | 'tasks')[];
  /** The only checks that fail, where the scenario's others cover what is built. */
  checks?: string[];
}

/** By revision and scenario. An entry that passes fails the test, so that it gets removed. */
export const EXPECTED_FAILURES: Record<string, Record<string, ExpectedFailure>> = {
  '2026-07-28': {
    'server-stateless': {
      needs: ['questions', 'logging'],
      checks: [
        'sep-2575-server-rejects-undeclared-capability',
        'sep-2575-missing-capability-http-400',
        'sep-2575-http-server-no-independent-requests-on-stream',
        'sep-2575-server-no-log-without-loglevel',
      ],
    },
    'tools-call-with-progress': { needs: ['progress'] },
    'input-required-result-basic-elicitation': { needs: ['questions'] },
    'input-required-result-basic-sampling': { needs: ['questions'] },
    'input-required-result-basic-list-roots': { needs: ['questions'] },
    'input-required-result-request-state': { needs: ['questions'] },
    'input-required-result-multiple-input-requests': { needs: ['questions'] },
    'input-required-result-multi-round': { needs: ['questions'] },
    'input-required-result-missing-input-response': { needs: ['questions'] },
    'input-required-result-non-tool-request': { needs: ['questions'] },
    'input-required-result-result-type': { needs: ['questions'] },
    'input-required-result-tampered-state': { needs: ['questions'] },
    'input-required-result-capability-check': { needs: ['questions'] },
    'input-required-result-ignore-extra-params': { needs: ['questions'] },
    'tasks-lifecycle': { needs: ['tasks'] },
    'tasks-capability-negotiation': { needs: ['tasks'] },
    'tasks-wire-fields': { needs: ['tasks'] },
    'tasks-request-state-removal': { needs: ['tasks'] },
    'tasks-request-headers': { needs: ['tasks'] },
    'tasks-dispatch-and-envelope': { needs: ['tasks'] },
    'tasks-required-task-error': { needs: ['tasks'] },
    'tasks-mrtr-input': { needs: ['tasks', 'questions'] },
    'tasks-mrtr-composition': { needs: ['tasks', 'questions'] },
  },
  '2025-11-25': {
    'logging-set-level': { needs: ['logging'] },
    'tools-call-with-logging': { needs: ['logging'] },
    'tools-call-with-progress': { needs: ['progress'] },
    'tools-call-sampling': { needs: ['questions'] },
    'tools-call-elicitation': { needs: ['questions'] },
    'elicitation-sep1034-defaults': { needs: ['questions'] },
    'elicitation-sep1330-enums': { needs: ['questions'] },
    'resources-subscribe': { needs: ['subscriptions'] },
    'resources-unsubscribe': { needs: ['subscriptions'] },
  },
};

/** Scenarios in which the suite judges nothing, with the reason. They do not count as passes. */
export const NO_VERDICT: Record<string, string> = {
  'tasks-status-notifications': 'the suite skips it for every server',
  'server-sse-polling': 'it applies to resumable streams, and the reply is plain JSON',
};

/** The checks that the suite may skip. Any other skip could hide a lost feature. */
export const EXPECTED_SKIPS = [
  // No subscription is advertised.
  'sep-2575-server-sends-subscription-ack',
  'sep-2575-server-tags-subscription-id',
  'sep-2575-server-honors-notification-filter',
  'sep-2575-server-sends-prompts-list-changed-on-subscription',
  'sep-2575-server-sends-tools-list-changed-on-subscription',
  // A session id is sealed state with nothing to delete, so DELETE is 405, as the spec allows.
  'server-session-delete-accepted',
  'server-session-terminated-returns-404',
  // Skipped for every server.
  'tasks-status-notifications',
];
