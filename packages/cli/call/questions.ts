import type { ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client';
import { stdin } from 'node:process';
import type { Deadline } from '../session/deadline.js';
import { Input, NoAnswer } from '../terminal/input.js';
import type { Output } from '../terminal/output.js';
import { FormField, parseYesNo, type FieldValue, type Reading } from './form-field.js';

// A pipe such as `yes` would give the same wrong answer for ever.
const MAX_TRIES = 10;

/** Puts the server's questions to the user, one at a time. */
export class Questions {
  private readonly input: Input;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly output: Output,
    private readonly deadline: Deadline,
  ) {
    this.input = new Input(output);
  }

  /** Gives the user's answer. The end of input cancels. */
  ask(question: ElicitRequestParams): Promise<ElicitResult> {
    const converse = (): Promise<ElicitResult> => this.deadline.race(this.converse(question));
    // Only a person stops the clock. A pipe that stays silent must not hold a script for ever.
    const answer = this.turn.then(() =>
      stdin.isTTY ? this.deadline.pausedFor(converse) : converse(),
    );
    this.turn = answer;
    return answer;
  }

  private async converse(question: ElicitRequestParams): Promise<ElicitResult> {
    this.output.note(question.message);
    try {
      if (question.mode === 'url') {
        this.output.note(`  ${this.output.oneLine(question.url)}`);
        return { action: (await this.confirm('Will you open this page?')) ? 'accept' : 'decline' };
      }
      const { properties, required = [] } = question.requestedSchema;
      const fields = Object.entries(properties);
      if (fields.length === 0 && !(await this.confirm('Accept?'))) return { action: 'decline' };

      const content = new Map<string, FieldValue>();
      for (const [name, schema] of fields) {
        const field = new FormField(name, schema, required.includes(name));
        const value = await this.insist(field.prompt(), (line) => field.read(line));
        if (value !== undefined) content.set(name, value);
      }
      return { action: 'accept', content: Object.fromEntries(content) };
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      this.output.note(`${error.message}, so the question is cancelled.`);
      return { action: 'cancel' };
    }
  }

  private async confirm(prompt: string): Promise<boolean> {
    const answer = await this.insist(`${prompt} [y/N]`, (line) => {
      const value = parseYesNo(line.trim() || 'no');
      return value === undefined ? { problem: 'must be yes or no' } : { value };
    });
    return answer === true;
  }

  private async insist(
    prompt: string,
    read: (line: string) => Reading,
  ): Promise<FieldValue | undefined> {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const reading = read(await this.input.ask(this.output.oneLine(prompt)));
      if ('value' in reading) return reading.value;
      this.output.note(`  The answer ${reading.problem}.`);
    }
    throw new NoAnswer(`${MAX_TRIES} answers in a row were not valid`);
  }
}
