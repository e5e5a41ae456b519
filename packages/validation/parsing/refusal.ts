import { types } from 'node:util';
import { HttpException } from '@nestjs/common';
import { McpToolError, redactValues } from '../../core/index.js';

// These are about the caller, not about the value.
const ABOUT_THE_CALLER: readonly number[] = [401, 403, 429];

/** The message of an error that the app threw to refuse a value, without that value. */
export function refusalOf(error: unknown, value: unknown): string | undefined {
  if (error instanceof HttpException) {
    const status = error.getStatus();
    if (status < 400 || status >= 500 || ABOUT_THE_CALLER.includes(status)) return undefined;
  } else if (!(error instanceof McpToolError)) return undefined;
  return redactValues(error.message, [value]);
}

/** Takes a value out of an error that is bound for the log. It stays the error that `mapError` knows. */
export function withoutValue(error: unknown, value: unknown): unknown {
  if (!types.isNativeError(error)) return error;
  const { message, stack } = error;
  const masked = redactValues(message, [value]);
  if (masked !== message) {
    Reflect.set(error, 'message', masked);
    Reflect.set(
      error,
      'stack',
      stack?.replace(message, () => masked),
    );
  }
  return error;
}
