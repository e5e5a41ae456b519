import { randomUUID } from 'node:crypto';
import { HandlerContext } from '../context/handler-context.js';
import { identityDigest } from '../context/principal.js';
import type { IncomingRequest, McpResult } from '../engine/incoming-request.js';
import type { Services } from '../engine/services.js';
import { invalidRequest, McpCancelledError } from '../errors/errors.js';
import type { Catalogue } from '../handlers/catalogue.js';
import type { HandlerKind } from '../handlers/handler.js';
import { checkUri, stringParam } from '../messages/params.js';
import type { Capabilities } from '../methods/capabilities.js';
import type { Method } from '../methods/method-table.js';
import { SESSION_TTL_MS } from '../revisions/legacy-session.js';
import { LEGACY_REVISIONS } from '../revisions/revisions.js';
import { digestOf } from '../sealing/digest.js';
import { normalizeUri } from '../uri-templates/index.js';
import type { Listeners } from './listeners.js';
import { admitWatcher } from './watch.js';

/** What the store holds for one session and one URI. */
interface Subscription {
  readonly format: 1;
  readonly uri: string;
  readonly kind: HandlerKind;
  readonly key: string;
  /** A digest of the subscriber's identity. The stream must belong to the same user. */
  readonly caller: string;
}

interface Stream {
  readonly streamId: string;
  readonly incoming: IncomingRequest;
  /** Whether the bus has told of this stream. Those that it tells of before are older. */
  announced: boolean;
}

/** 2025: a subscription is one request and the stream another, and each may reach any replica. */
export class LegacySubscriptions {
  private readonly streams = new Map<string, Stream>();
  /** For each notice, whether any session has subscribed to its URI. */
  private readonly wanted = new WeakMap<object, Promise<string | undefined>>();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly capabilities: Capabilities,
    private readonly listeners: Listeners,
    private readonly services: Services,
  ) {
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
    const record: Subscription = { format: 1, uri, kind: handler.kind, key: handler.key, caller };
    await this.services.store.set(
      keyOf(incoming, normalizeUri(uri)),
      JSON.stringify(record),
      SESSION_TTL_MS,
    );
    // Written last, so that it outlives every subscription to the URI.
    await this.services.store.set(markOf(normalizeUri(uri)), 'yes', SESSION_TTL_MS);
    return {};
  }

  private async unsubscribe(incoming: IncomingRequest): Promise<McpResult> {
    const uri = checkUri(stringParam(incoming.params, 'uri'), this.services.limits);
    await this.services.store.delete(keyOf(incoming, normalizeUri(uri)));
    return {};
  }

  private async tell(
    incoming: IncomingRequest,
    normalizedUri: string,
    notice: object,
  ): Promise<void> {
    const { store } = this.services;
    if (!this.wanted.has(notice)) this.wanted.set(notice, store.get(markOf(normalizedUri)));
    if ((await this.wanted.get(notice)) === undefined) return;
    const stored = await store.get(keyOf(incoming, normalizedUri));
    if (stored === undefined) return;
    const { uri, kind, key, caller } = JSON.parse(stored) as Subscription;
    const handler = this.catalogue.find(kind, key);
    const context = handler && new HandlerContext(incoming, handler, true, uri);
    if (!context || (await context.authorize())) return;
    if (identityDigest(context.principal) !== caller) return;
    incoming.notify('notifications/resources/updated', { uri });
  }
}

function markOf(normalizedUri: string): string {
  return `subscribed:${digestOf(normalizedUri)}`;
}

function keyOf({ sessionId }: IncomingRequest, normalizedUri: string): string {
  if (sessionId === undefined) {
    throw invalidRequest('A subscription needs the Mcp-Session-Id that "initialize" returned');
  }
  return `subscription:${sessionId}:${digestOf(normalizedUri)}`;
}
