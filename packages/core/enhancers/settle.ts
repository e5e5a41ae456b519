import { isObservable, lastValueFrom } from 'rxjs';

/** Awaits a promise, and takes the last value of an Observable. */
export async function settle(result: unknown): Promise<unknown> {
  const value = await result;
  return isObservable(value) ? lastValueFrom(value, { defaultValue: undefined }) : value;
}
