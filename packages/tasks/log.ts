import { Logger } from '@nestjs/common';
import { inspect } from 'node:util';

export const logger = new Logger('McpTasksModule');

/** For a failure that no client waits on. A task's id can be a secret, so no line names one. */
export function warnOf(step: string): (error: unknown) => void {
  return (error) => logger.warn(`${step} failed: ${inspect(error)}`);
}
