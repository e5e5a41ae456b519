import type { Awaitable } from '../awaitable.js';

export type Step<Input, Output> = (input: Input) => Promise<Output>;
export type Wrapper<Input, Output> = (
  input: Input,
  next: () => Promise<Output>,
) => Awaitable<Output>;

/** Nests wrappers around a step, the first outermost. Done once, at start-up. */
export function compose<Input, Output>(
  wrappers: readonly Wrapper<Input, Output>[],
  innermost: Step<Input, Output>,
): Step<Input, Output> {
  return wrappers.reduceRight<Step<Input, Output>>(
    (inner, wrapper) => async (input) => {
      let called = false;
      return wrapper(input, async () => {
        if (called) throw new Error('An interceptor called next() twice');
        called = true;
        return inner(input);
      });
    },
    innermost,
  );
}
