import { promiseOf, type Awaitable } from '../awaitable.js';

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
    (inner, wrapper) => (input) => {
      let called = false;
      const next = (): Promise<Output> => {
        if (called) return Promise.reject(new Error('An interceptor called next() twice'));
        called = true;
        return promiseOf(() => inner(input));
      };
      return promiseOf(() => wrapper(input, next));
    },
    innermost,
  );
}
