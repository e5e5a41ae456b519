import { randomUUID } from 'node:crypto';
import { HandlerContext } from '../context/handler-context.js';
import { identityDigest } from '../context/principal.js';
import type { IncomingRequest, McpResult } from '../engine/incoming-request.js';
import type { Services } from '../engine/services.js';
import { invalidRequest, McpCancelledError } from '../errors/errors.js';
import type { Catalogue } from '../handlers/catalogue.js';
import { checkUri, stringParam } from '../messages/params.js';
import type { Capabilities } from '../methods/capabilities.js';
import type { Method } from '../methods/method-table.js';
import { LEGACY_REVISIONS } from '../revisions/revisions.js';
import type { Listeners } from './listeners.js';
import { SubscriptionStore } from './subscription-store.js';
import { admitWatcher } from './watch.js';

interface Stream {
  readonly streamId: string;
  readonly incoming: IncomingRequest;
  /** Whether the bus has told of this stream. Those that it tells of before are older. */
  announced: boolean;
}

/** 2025: a subscription is one request and the stream another, and each may reach any replica. */
export class LegacySubscriptions {
  private readonly streams = new Map<string, Stream>();
  private readonly store: SubscriptionStore;

  constructor(
    private readonly catalogue: Catalogue,
    private readonly capabilities: Capabilities,
    private readonly listeners: Listeners,
    private readonly services: Services,
  ) {
    this.store = new SubscriptionStore(services);
    services.relay.on('stream', ({ sessionId, streamId }) => this.onAnnounced(sessionId, streamId));
  }

  get methods(): Method[] {
    const until = LEGACY_REVISIONS[0];
    return [
      { name: 'resources/subscribe', until, handle: (each) => this.subscribe(each) },
      { name: 'resources/unsubscribe', until, handle: (each) => this.unsubscribe(each) },
    ];
  }

  /** Holds a session's stream for messages that belong to no request. */
  async hold(incoming: IncomingRequest, sessionId: string): Promise<void> {
    const streamId = randomUUID();
    const offered = this.capabilities.of(incoming.client.revision);
    const opened = (): void => {
      // A message goes on exactly one stream, so the newest ends the others.
      this.streams.get(sessionId)?.incoming.lifetime.abort(new McpCancelledError());
      const stream: Stream = { streamId, incoming, announced: false };
      this.streams.set(sessionId, stream);
      this.services.relay
        .send('stream', { sessionId, streamId })
        .catch(() => (stream.announced = true));
    };
    try {
      await this.listeners.hold({
        incoming,
        opened,
        listChanged: (list) => {
          if (offered[list]) incoming.notify(`notifications/${list}/list_changed`, {});
        },
        resourceUpdated: (uri, notice) => this.tell(incoming, uri, notice),
      });
    } catch (error) {
      if (!(error instanceof McpCancelledError)) throw error;
    } finally {
      if (this.streams.get(sessionId)?.streamId === streamId) this.streams.delete(sessionId);
    }
  }

  private onAnnounced(sessionId: string, streamId: string): void {
    const stream = this.streams.get(sessionId);
    if (stream?.streamId === streamId) stream.announced = true;
    else if (stream?.announced) stream.incoming.lifetime.abort(new McpCancelledError());
  }

  private async subscribe(incoming: IncomingRequest): Promise<McpResult> {
    const uri = stringParam(incoming.params, 'uri');
    const { handler, principal } = await admitWatcher(this.catalogue, incoming, uri);
    const caller = identityDigest(principal);
    const { kind, key } = handler;
    await this.store.add(sessionOf(incoming), { format: 1, uri, kind, key, caller });
    return {};
  }

  private async unsubscribe(incoming: IncomingRequest): Promise<McpResult> {
    const uri = checkUri(stringParam(incoming.params, 'uri'), this.services.limits);
    await this.store.remove(sessionOf(incoming), uri);
    return {};
  }

  private async tell(
    incoming: IncomingRequest,
    normalizedUri: string,
    notice: object,
  ): Promise<void> {
    const subscription = await this.store.find(sessionOf(incoming), normalizedUri, notice);
    if (!subscription) return;
    const { uri, kind, key, caller } = subscription;
    const handler = this.catalogue.find(kind, key);
    const context = handler && new HandlerContext(incoming, handler, true, uri);
    if (!context || (await context.authorize())) return;
    if (identityDigest(context.principal) !== caller) return;
    incoming.notify('notifications/resources/updated', { uri });
  }
}

function sessionOf({ sessionId }: IncomingRequest): string {
  if (sessionId === undefined) {
    throw invalidRequest('A subscription needs the Mcp-Session-Id that "initialize" returned');
  }
  return sessionId;
}
