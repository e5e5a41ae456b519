import { isObservable, lastValueFrom } from 'rxjs';
import { isThenable } from '../../protocol/index.js';

/** Awaits a promise, and takes the last value of an Observable. */
export async function settle(result: unknown): Promise<unknown> {
  const value = isThenable(result) ? await result : result;
  return isObservable(value) ? lastValueFrom(value, { defaultValue: undefined }) : value;
}
