import type {
  McpForm,
  McpFormAnswer,
  McpQuestionOptions,
  McpUrlAnswer,
  McpUrlQuestion,
} from '../questions/question-types.js';

/**
 * Asks the user. A question stops the method, which runs again from the top once the answer is
 * there, so put side effects after the last question, or in `once()`.
 */
export abstract class McpElicitor {
  /** Shows a form, and gives its validated content if the user accepts. */
  abstract elicit<Content = Record<string, unknown>>(
    form: McpForm<Content>,
  ): Promise<McpFormAnswer<Content>>;

  /** True only if the user accepts. */
  abstract confirm(message: string, options?: McpQuestionOptions): Promise<boolean>;

  /** Sends the user to a page, for secrets and payments. That page must check who visits it. */
  abstract elicitUrl(question: McpUrlQuestion): Promise<McpUrlAnswer>;
}
