import { shownKey, type TaskRecord } from '../records/task-record.js';

/** All that a client sees of a task. */
export function toWireTask(record: TaskRecord): object {
  return {
    taskId: record.id,
    status: record.state.status,
    createdAt: new Date(record.createdAt).toISOString(),
    lastUpdatedAt: new Date(record.updatedAt).toISOString(),
    ttlMs: record.expiresAt - record.createdAt,
    pollIntervalMs: record.pollIntervalMs,
    ...detailsOf(record),
  };
}

function detailsOf(record: TaskRecord): object {
  const { state } = record;
  switch (state.status) {
    case 'working':
      return { statusMessage: state.message };
    case 'input_required': {
      const shown = Object.entries(state.questions).map(
        ([key, question]) => [shownKey(record, key), question] as const,
      );
      return { inputRequests: Object.fromEntries(shown) };
    }
    case 'completed':
      return { result: { resultType: 'complete', ...state.result } };
    case 'failed':
      return { statusMessage: state.error.message, error: state.error };
    case 'cancelled':
      return {};
  }
}
