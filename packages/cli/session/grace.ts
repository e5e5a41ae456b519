import { setTimeout as sleep } from 'node:timers/promises';

const GRACE_MS = 2000;

/** Gives a parting step a short time, and goes on however it ends. */
export async function withinGrace(step: Promise<unknown>): Promise<void> {
  await Promise.race([step.catch(() => undefined), sleep(GRACE_MS, undefined, { ref: false })]);
}
