import { STATUS_CODES } from 'node:http';
import {
  computeScopeUnion,
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type Transport,
} from '@modelcontextprotocol/client';
import { isJsonObject } from '../../json-schema/index.js';
import type { Invocation } from '../arguments/invocation.js';
import type { Target } from '../arguments/target.js';
import { CliError, EXIT, messageOf } from '../cli-error.js';
import { loginCommand } from '../login/login-command.js';
import { HttpTransport } from './http-transport.js';
import { StdioTransport } from './stdio-transport.js';

/** Turns whatever ended a session into a message that names the cause, and an exit code. */
export function explain(
  error: unknown,
  invocation: Invocation,
  transport?: Transport,
  savedScope?: string,
): CliError {
  const known = error instanceof ProtocolError ? error.data : error;
  if (known instanceof CliError && known.exitCode !== EXIT.connection) return known;
  const hasOAuth = transport instanceof HttpTransport && transport.hasOAuth;
  const message =
    known instanceof CliError ? known.message : describe(error, invocation, hasOAuth, savedScope);
  if (!(transport instanceof StdioTransport)) return new CliError(EXIT.connection, message);

  const log = transport.log.trim() && ` Its stderr:\n${transport.log.trimEnd()}`;
  return new CliError(EXIT.connection, (transport.failure ?? message) + log);
}

/** The message and the code of a JSON-RPC error. */
export function describeRpcError({ code, message }: { code: number; message: string }): string {
  return `${message} (error ${code})`;
}

function describe(
  error: unknown,
  { target, revision }: Invocation,
  hasOAuth: boolean,
  savedScope?: string,
): string {
  // The query may hold a key.
  const server = 'url' in target ? target.url.origin + target.url.pathname : 'The server';
  const cause = rootCause(error);

  if (cause instanceof SdkHttpError) {
    const advice = cause.status === 401 && hasOAuth ? ` To sign in, ${howToSignIn(target)}` : '';
    return `${server} answered ${describeHttpError(cause)}${advice}`;
  }
  if (cause instanceof InsufficientScopeError) {
    // A new login replaces the old one, so it asks again for what that had.
    const how = howToSignIn(target, computeScopeUnion(savedScope, cause.requiredScope));
    return `${server} answered HTTP 403. The token lacks a scope: ${cause.requiredScope ?? 'unnamed'}. To ask for it, ${how}`;
  }
  if (cause instanceof ProtocolError) return `${server} answered: ${describeRpcError(cause)}`;
  if (cause instanceof SdkError && cause.code === SdkErrorCode.ClientHttpUnexpectedContent) {
    const what = cause.message.includes('text/html') ? 'an HTML page' : 'something other than JSON';
    return `${server} answered with ${what}. ${WRONG_PATH}`;
  }
  if (cause instanceof SyntaxError || (cause instanceof Error && cause.name === 'ZodError')) {
    return `${server} answered with something other than JSON-RPC. Is that the MCP endpoint?`;
  }
  if (hasCause(error, (each) => each instanceof TypeError && each.message === 'fetch failed')) {
    return `Could not connect to ${server}: ${describeNetworkError(cause)}.`;
  }
  if (revision && /pinned protocol version|protocol version is not supp/.test(messageOf(cause))) {
    return `${server} does not speak revision ${revision}. Leave out --revision to negotiate one.`;
  }
  return `${server} gave no usable reply: ${messageOf(cause)}`;
}

function howToSignIn(target: Target, scope?: string): string {
  if (!('url' in target)) return 'use --url.';
  const first = target.headers.has('authorization')
    ? 'leave out the Authorization header and '
    : '';
  return `${first}run: ${loginCommand(target.url, scope)}`;
}

/** Why a connection failed, or else the error's own message. */
export function describeNetworkError(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ECONNREFUSED') return 'the connection was refused (ECONNREFUSED)';
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') return 'it does not speak TLS, so try http://';
  return messageOf(error).trim() || String(code);
}

/** The innermost `cause`. */
export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause !== undefined ? rootCause(error.cause) : error;
}

function hasCause(error: unknown, test: (each: unknown) => boolean): boolean {
  return test(error) || (error instanceof Error && hasCause(error.cause, test));
}

const LONGEST_REASON = 300;
const WRONG_PATH = 'Is that the MCP endpoint? Its path is often /mcp.';
const HINTS: Record<number, string> = {
  401: 'Send valid credentials, as with --header "Authorization: Bearer <token>".',
  403: 'This caller is not allowed to do that.',
  404: WRONG_PATH,
  405: WRONG_PATH,
};

/** The status, the server's reason if it gave a short one, and what to try. */
function describeHttpError(error: SdkHttpError): string {
  const { status } = error;
  const name = STATUS_CODES[status] ?? '';
  const body = bodyOf(error);
  const candidates = isJsonObject(body)
    ? [
        isJsonObject(body.error) && body.error.message,
        body.error_description,
        body.message,
        body.error,
      ]
    : [body];
  const reason = candidates.find(isReason)?.trim();
  const said = reason && reason !== name ? ` (${reason})` : '';
  const isRedirect = status >= 300 && status < 400;
  const hint = isRedirect ? 'Give --url the address that it redirects to.' : HINTS[status];
  return `HTTP ${status} ${name}${said}. ${hint ?? ''}`.trim();
}

/** The code of a JSON-RPC error, which may have come with an HTTP error status. */
export function rpcCodeOf(error: unknown): unknown {
  if (error instanceof ProtocolError) return error.code;
  const body = error instanceof SdkHttpError ? bodyOf(error) : undefined;
  return isJsonObject(body) && isJsonObject(body.error) ? body.error.code : undefined;
}

function bodyOf({ data: { text } }: SdkHttpError): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    return text;
  }
}

// A long text is left out rather than cut, since half of an echoed token would not be masked.
function isReason(text: unknown): text is string {
  return typeof text === 'string' && text.length <= LONGEST_REASON && /^\s*[^<\s]/.test(text);
}
