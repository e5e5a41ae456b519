import type { McpContract } from '../contract.js';
import { printable } from '../json.js';
import { toContract } from './to-contract.js';

const CONFLICT_MARKER = /^(<{7}|={7}|>{7})/;

/** The text of a contract file: JSON with one value a line, so that a review shows only what changed. */
export function formatContract(contract: McpContract): string {
  return `${JSON.stringify(toContract(contract), undefined, 2)}\n`;
}

/** Reads the text of a contract file, however it is laid out. Throws an error that names the fault. */
export function parseContract(text: string): McpContract {
  const json = text.replace(/^\uFEFF/, '');
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (cause) {
    throw new Error(whyNotJson(json, cause as Error), { cause });
  }
  return toContract(value);
}

function whyNotJson(text: string, error: Error): string {
  if (text.trim() === '') return 'The contract file is empty. Take a new snapshot.';
  if (text.includes('\0')) return 'The contract file is not UTF-8 text. Save it as UTF-8.';
  const conflict = text.split('\n').findIndex((line) => CONFLICT_MARKER.test(line));
  return conflict === -1
    ? `The contract file is not valid JSON: ${printable(error.message)}`
    : `The contract file has a merge conflict marker on line ${conflict + 1}. Resolve the conflict, or take a new snapshot.`;
}
