import { getSystemErrorMap } from 'node:util';
import { messageOf, usageError, type CliError } from '../cli-error.js';

/** Says why the contract file could not be used. */
export function fileError(verb: 'read' | 'write', file: string, error: unknown): CliError {
  const { errno = 0 } = error as NodeJS.ErrnoException;
  const [, reason = messageOf(error)] = getSystemErrorMap().get(errno) ?? [];
  return usageError(`Cannot ${verb} ${file}: ${reason}`);
}
