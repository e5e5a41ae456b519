import type { LegacySession } from './legacy-session.js';

const CAPACITY = 1000;
const KEPT_MS = 60_000;

/** Session ids that have just opened. Decrypting one costs as much as the rest of a call. */
export class RecentSessions {
  private readonly opened = new Map<string, { session: LegacySession; until: number }>();

  get(id: string, open: () => LegacySession | undefined): LegacySession | undefined {
    const known = this.opened.get(id);
    if (known && Date.now() < known.until) return known.session;
    const session = open();
    if (!session) return undefined;
    if (this.opened.size >= CAPACITY) this.opened.clear();
    this.opened.set(id, { session, until: Date.now() + KEPT_MS });
    return session;
  }
}
