import { inspect } from 'node:util';
import type { McpInputRequest } from '../../core/index.js';
import { toQuestion, type McpTestAnswers, type McpTestQuestion } from './question.js';
import { ANSWER_KINDS } from './responses.js';

/** Answers one client's questions, and keeps them for the test to read. */
export class Script {
  private readonly next: Extract<McpTestAnswers, (question: never) => unknown>;

  constructor(
    answers: McpTestAnswers,
    private readonly asked: McpTestQuestion[],
  ) {
    // A copy, since two clients may be given one array.
    const left = typeof answers === 'function' ? [] : [...answers];
    this.next = typeof answers === 'function' ? answers : () => left.shift();
  }

  async answer(request: McpInputRequest): Promise<object> {
    const question = toQuestion(request);
    const number = this.asked.push(question);
    const answer = await this.next(question);
    const kind = ANSWER_KINDS[question.kind];
    const response = answer === undefined ? undefined : kind.respond(answer, question);
    if (response) return response;

    const wording = question.message && ` ${JSON.stringify(question.message)}`;
    const given = answer === undefined ? 'has no answer' : `has ${inspect(answer)}`;
    throw new Error(
      `"answers" ${given} for question ${number}, the ${question.kind}${wording}. It takes ${kind.takes}.`,
    );
  }

  /** The questions of one round, by their keys. */
  async answerAll(requests: unknown): Promise<Record<string, object>> {
    const responses: [string, object][] = [];
    for (const [key, request] of Object.entries(requests as Record<string, McpInputRequest>)) {
      responses.push([key, await this.answer(request)]);
    }
    return Object.fromEntries(responses);
  }
}
