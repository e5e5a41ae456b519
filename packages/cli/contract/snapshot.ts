import { realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { formatContract, snapshotContract } from '../../testing/index.js';
import type { Invocation } from '../arguments/invocation.js';
import { EXIT } from '../cli-error.js';
import { Listings } from '../session/listings.js';
import { withSession } from '../session/session.js';
import type { Output } from '../terminal/output.js';
import { fileError } from './file-error.js';

/** `nest-mcp snapshot` */
export async function snapshot(invocation: Invocation, output: Output): Promise<number> {
  const file = invocation.operand;
  const contract = await withSession(invocation, (session) =>
    snapshotContract(new Listings(session)),
  );
  try {
    replaceFile(file, formatContract(contract));
  } catch (error) {
    throw fileError('write', file, error);
  }
  output.note(`Wrote ${file}.`);
  return EXIT.ok;
}

/** Writes beside the file and renames, so that a full disk leaves the old one whole. */
function replaceFile(file: string, text: string): void {
  const old = statSync(file, { throwIfNoEntry: false });
  if (old && !old.isFile()) throw new Error('it is not a regular file');
  const path = old ? realpathSync(file) : file;
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode: old?.mode });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
