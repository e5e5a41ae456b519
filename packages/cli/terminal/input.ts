import { stdin } from 'node:process';
import { createInterface } from 'node:readline';
import type { Output } from './output.js';

/** Thrown when a question will get no answer. Its message says why. */
export class NoAnswer extends Error {}

/** The user's answers, a line each, typed or piped. */
export class Input {
  private lines: AsyncIterator<string, undefined> | undefined;

  constructor(private readonly output: Output) {}

  /** Shows a prompt and gives the next line. */
  async ask(prompt: string): Promise<string> {
    this.output.note(prompt, ' ');
    // Opened late, so that a call with no question leaves stdin to the script around it. With no
    // `output`, the terminal itself edits the line, and Ctrl-C stays a signal.
    this.lines ??= createInterface({ input: stdin, crlfDelay: Infinity })[Symbol.asyncIterator]();
    const { done, value } = await this.lines.next();
    if (done || !stdin.isTTY) this.output.note('');
    if (done) throw new NoAnswer('The input has ended');
    return value;
  }
}
