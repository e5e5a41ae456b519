/** A mistake in the app's declarations. Its message begins with where the mistake is. */
export class BootError extends Error {
  override readonly name: string = 'McpBootError';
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
