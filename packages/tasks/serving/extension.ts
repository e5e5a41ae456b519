import { McpErrorCode, McpProtocolError, type McpClient } from '../../core/index.js';
import { shownKey, type TaskRecord } from '../records/task-record.js';

export const EXTENSION = 'io.modelcontextprotocol/tasks';

export function hasTasks({ capabilities }: McpClient): boolean {
  return isObject(capabilities.extensions?.[EXTENSION]);
}

export function requireTasks(client: McpClient): void {
  if (hasTasks(client)) return;
  throw new McpProtocolError(
    McpErrorCode.MissingCapability,
    `This needs a client with the extension "${EXTENSION}"`,
    { requiredCapabilities: { extensions: { [EXTENSION]: {} } } },
  );
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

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
