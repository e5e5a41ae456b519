import { HttpException } from '@nestjs/common';
import {
  deny,
  isJsonObject,
  McpForbiddenError,
  McpToolError,
  NotFoundError,
} from '../../protocol/index.js';

export function isClientError(error: unknown): error is HttpException {
  return error instanceof HttpException && error.getStatus() >= 400 && error.getStatus() < 500;
}

/** What the exception would tell a REST caller. `ValidationPipe` gives a list of messages. */
export function messageOf(exception: HttpException): string {
  const body = exception.getResponse();
  const messages = isJsonObject(body) ? body.message : undefined;
  return Array.isArray(messages) && messages.every((each) => typeof each === 'string')
    ? messages.join(', ')
    : exception.message;
}

/** A 4xx exception is meant for the caller. Any other error stays as it is, to be masked. */
export function translateHttpException(error: unknown): unknown {
  if (!isClientError(error)) return error;
  const message = messageOf(error);
  switch (error.getStatus()) {
    case 401:
      return new McpForbiddenError(deny(message, { unauthenticated: true }));
    case 403:
      return new McpForbiddenError(deny(message));
    case 404:
      return new NotFoundError(message, { cause: error });
    default:
      return new McpToolError(message, { cause: error });
  }
}
