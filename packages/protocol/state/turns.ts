import timers from 'node:timers';

/** As it is now, so that an app's tests can fake their timers. */
const { setImmediate, setTimeout } = timers;

/** From here on, a body takes milliseconds to parse, to copy and to validate. */
export const SLOW_BODY_BYTES = 256 * 1024;

/** Enough for the calls that have come meanwhile to be read, and to pass a quick guard too. */
const PAUSE_MS = 15;

/** Lets one piece of slow work begin on each turn of the event loop, so that calls are served between them. */
export class Turns {
  private readonly waiting: (() => void)[] = [];
  private taken = false;

  /** Gives something to wait for only if this turn has been taken. */
  take(): Promise<void> | undefined {
    if (this.taken) return new Promise((resolve) => this.waiting.push(resolve));
    this.taken = true;
    setImmediate(this.afterFirst);
    return undefined;
  }

  /** Between two slow steps of one request, so that they do not make one block. */
  async pause(): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    await this.take();
  }

  /** An immediate that is set while sockets are read runs before they are read again. */
  private readonly afterFirst = (): void => {
    this.taken = this.waiting.length > 0;
    if (this.taken) setImmediate(this.next);
  };

  private readonly next = (): void => {
    const begin = this.waiting.shift();
    this.taken = begin !== undefined;
    if (!begin) return;
    begin();
    setImmediate(this.next);
  };
}
