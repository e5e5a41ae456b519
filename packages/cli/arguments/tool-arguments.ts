import { CliError, messageOf, usageError } from '../cli-error.js';
import { isObject } from '../is-object.js';

const EXAMPLE = `--args '{"orderId": 1}'`;

/** Reads `--args`. */
export function parseToolArguments(text: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(text, refuseRounded);
  } catch (error) {
    if (error instanceof CliError) throw error;
    throw usageError(`--args is not valid JSON: ${messageOf(error)}. Write it as ${EXAMPLE}.`);
  }
  if (!isObject(value)) throw usageError(`--args must be a JSON object, as in ${EXAMPLE}.`);
  return value;
}

// A long id would reach the tool as its neighbour.
function refuseRounded(key: string, value: unknown): unknown {
  if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  throw usageError(
    `--args: the number at "${key}" is too large to send exactly. Put it in quotes.`,
  );
}
