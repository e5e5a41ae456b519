import { HttpException, HttpStatus } from '@nestjs/common';
import { McpToolError, redact } from '../../core/index.js';

const BAD_INPUT: readonly number[] = [HttpStatus.BAD_REQUEST, HttpStatus.UNPROCESSABLE_ENTITY];

/** The message of an error that the app threw to refuse a value, without that value. */
export function refusalOf(error: unknown, value: unknown): string | undefined {
  const deliberate =
    error instanceof McpToolError ||
    (error instanceof HttpException && BAD_INPUT.includes(error.getStatus()));
  return deliberate ? redact(error.message, [value]) : undefined;
}
