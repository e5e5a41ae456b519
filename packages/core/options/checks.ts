import { isJsonObject } from '../../json-schema/index.js';
import { andThen, type Awaitable, type McpResult } from '../../protocol/index.js';

const HELP = 'See node_modules/nestjs-mcp-modules/docs/troubleshooting.md';

/** A mistake in the app's declarations. Its message begins with where the mistake is. */
export class BootError extends Error {
  override readonly name: string = 'McpBootError';
  /** Node and Nest print it under the stack. It is not in the message, which other errors quote. */
  help?: string = HELP;

  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    dropHelp(options?.cause);
  }
}

/** What a misplaced decorator throws as its class loads. Like a boot error, it says where help is. */
export class McpDecoratorError extends TypeError {
  /** Node prints it under the stack. */
  help?: string = HELP;
}

/** The errors inside another are printed with it, and once is enough to say where help is. */
function dropHelp(error: unknown): void {
  const seen = new Set<Error>();
  for (let each = error; each instanceof Error && !seen.has(each); each = each.cause) {
    seen.add(each);
    if (each instanceof BootError || each instanceof McpDecoratorError) delete each.help;
  }
}

/** Runs a step of start-up, and names the class and method in whatever it throws. */
export function withBootSource<T>(source: string, step: () => T): T {
  const rethrow = (error: unknown): never => {
    if (error instanceof BootError) throw error;
    const message = error instanceof Error ? error.message : String(error);
    throw new BootError(`${source}: ${message}`, { cause: error });
  };
  try {
    const result = step();
    return result instanceof Promise ? (result.catch(rethrow) as T) : result;
  } catch (error) {
    return rethrow(error);
  }
}

/** Several mistakes in one error, so that one restart shows them all. */
class BootErrors extends BootError {
  constructor(readonly errors: readonly Error[]) {
    const lines = errors.map(({ message }) => `\n- ${message}`).join('');
    super(`McpModule found ${errors.length} mistakes:${lines}`, { cause: errors[0] });
    errors.forEach(dropHelp);
  }
}

/** Gathers the mistakes of steps that do not depend on each other. */
export class BootMistakes {
  private readonly byMessage = new Map<string, Error>();

  /** Gives nothing if the step fails. */
  async attempt<T>(source: string, step: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await withBootSource(source, step);
    } catch (error) {
      this.add(error as Error);
      return undefined;
    }
  }

  add(error: Error): void {
    for (const each of error instanceof BootErrors ? error.errors : [error]) {
      // What is wrong with a global enhancer is found again for every handler.
      const isRepeat = (known: Error): boolean =>
        each.cause !== undefined && known.cause === each.cause;
      if (![...this.byMessage.values()].some(isRepeat)) this.byMessage.set(each.message, each);
    }
  }

  throwAll(): void {
    const errors = [...this.byMessage.values()];
    if (errors[0]) throw errors.length === 1 ? errors[0] : new BootErrors(errors);
  }
}

/** Stops at start-up what would otherwise fail on the first call. */
export function checkFunction(subject: string, value: unknown): void {
  if (typeof value !== 'function') throw new Error(`${subject} must be a function`);
}

/** A circular import leaves an empty entry. */
export function checkList<T>(name: string, list: readonly T[] = []): readonly T[] {
  if (!Array.isArray(list) || !list.every(Boolean)) {
    throw new Error(`"${name}" must be an array with no empty entry`);
  }
  return list as readonly T[];
}

/** A forgotten `return` must not pass for a result, nor for a handler that does not exist. */
export function checkResult(subject: string, returned: unknown): Awaitable<McpResult> {
  return andThen(returned, (result) => {
    if (isJsonObject(result)) return result;
    throw new TypeError(
      `${subject} must return a result object, such as the one that next() gives`,
    );
  });
}
