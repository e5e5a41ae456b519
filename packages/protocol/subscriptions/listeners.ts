import type { IncomingRequest } from '../engine/incoming-request.js';
import type { Services } from '../engine/services.js';
import { Refusal, shuttingDown } from '../errors/errors.js';
import type { RelayMessages } from '../sharing/relay.js';

export type ListName = RelayMessages['listChanged']['list'];

/** An open stream that is told of changes. */
export interface Listener {
  readonly incoming: IncomingRequest;
  /** Called once the stream is open, before any change. */
  opened(): void;
  listChanged(list: ListName): void;
  /**
   * @param uri Normalised.
   * @param notice The same object for all listeners, so that they can share work.
   */
  resourceUpdated(uri: string, notice: object): Promise<void>;
}

/** The streams that this replica holds. A change on any replica reaches them through the bus. */
export class Listeners {
  private readonly open = new Map<Listener, () => void>();
  private closed = false;

  constructor(services: Services) {
    services.relay.on('listChanged', ({ list }) => {
      for (const listener of this.open.keys()) listener.listChanged(list);
    });
    services.relay.on('resourceUpdated', (notice) => {
      const notices = [...this.open.keys()].map((each) => each.resourceUpdated(notice.uri, notice));
      Promise.all(notices).catch((error) => services.errors.classify(error, 'A change notice'));
    });
  }

  /** Keeps a stream open. Resolves when the server ends it, and rejects when the client does. */
  async hold(listener: Listener): Promise<void> {
    const { exchange, lifetime } = listener.incoming;
    if (this.closed) throw new Refusal(503, shuttingDown().code, shuttingDown().message);
    exchange.openStream();
    const ended = new Promise<void>((resolve) => this.open.set(listener, resolve));
    listener.incoming.cancelOnClose();
    try {
      listener.opened();
      await lifetime.bound(ended);
    } finally {
      this.open.delete(listener);
    }
  }

  close(): void {
    this.closed = true;
    for (const end of this.open.values()) end();
  }
}
