import { Client } from '../context/client.js';
import type { RequestMessage } from '../messages/json-rpc.js';
import { SealedCourier } from '../questions/sealed-courier.js';
import type { StreamCourier } from '../questions/stream-courier.js';
import { legacyClient, resumeSession } from '../revisions/legacy-session.js';
import { isHandshake, openEnvelope } from '../revisions/modern-envelope.js';
import { RecentSessions } from '../revisions/recent-sessions.js';
import { OLDEST_REVISION } from '../revisions/revisions.js';
import type { Dispatcher } from './dispatcher.js';
import type { Exchange } from './exchange.js';
import type { Peer } from './incoming-request.js';
import type { Services } from './services.js';

/** Works out who sent a message, and how questions reach them, in the way of its era. */
export class Peers {
  private readonly recentSessions = new RecentSessions();
  private readonly sealedCourier = new SealedCourier();

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly streamCourier: StreamCourier,
    private readonly services: Services,
  ) {}

  ofRequest(message: RequestMessage, exchange: Exchange, modern: boolean): Peer {
    if (modern) {
      const info = openEnvelope(message, exchange, this.dispatcher.nameParamOf(message.method));
      return { client: new Client(info), courier: this.sealedCourier };
    }
    if (!isHandshake(message)) return this.legacy(exchange);
    // A handshake starts afresh, whatever stale session or version the client still sends.
    const client = new Client({ revision: OLDEST_REVISION, capabilities: {} });
    return { client, courier: this.streamCourier };
  }

  /** A 2025 client, known by its headers or its connection alone. */
  legacy(exchange: Exchange): Peer {
    const session = resumeSession(exchange, this.services, this.recentSessions);
    const client = new Client(legacyClient(exchange, session), exchange);
    return { client, sessionId: session?.id, courier: this.streamCourier };
  }
}
