import { Client } from '../context/client.js';
import { invalidRequest, McpCancelledError, McpUnavailableError, quote } from '../errors/errors.js';
import type { Catalogue } from '../handlers/catalogue.js';
import { describeLimit } from '../limits.js';
import {
  readId,
  readMessage,
  type Message,
  type NotificationMessage,
  type RequestId,
  type RequestMessage,
  type ResponseMessage,
} from '../messages/json-rpc.js';
import type { JsonText } from '../messages/json-parts.js';
import { isJsonObject } from '../messages/json.js';
import { nestedTooDeep } from '../messages/parse-json.js';
import { SealedCourier } from '../questions/sealed-courier.js';
import { StreamCourier } from '../questions/stream-courier.js';
import { encodeFailure } from '../revisions/error-encoder.js';
import { legacyClient, resumeSession } from '../revisions/legacy-session.js';
import { claimsModernEra, hasEnvelope, openEnvelope } from '../revisions/modern-envelope.js';
import { RecentSessions } from '../revisions/recent-sessions.js';
import { ResultEncoder } from '../revisions/result-encoder.js';
import { OLDEST_REVISION } from '../revisions/revisions.js';
import { exceedsDepth } from '../schemas/index.js';
import { DetachedRunner } from './detached-runner.js';
import { Dispatcher, type ServerDefinition } from './dispatcher.js';
import type { Exchange } from './exchange.js';
import { InFlight } from './in-flight.js';
import { IncomingRequest, type Peer } from './incoming-request.js';
import type { Services } from './services.js';

/** Stands in for the request where something that is no request still passes a handler's guards. */
const NO_REQUEST: RequestMessage = { type: 'request', id: '', method: '', params: {} };

/** The edge of the server: picks a message's era, and writes the reply in that era's shape. */
export class Engine {
  readonly detached: DetachedRunner;
  private readonly dispatcher: Dispatcher;
  private readonly results: ResultEncoder;
  private readonly inFlight: InFlight;
  private readonly recentSessions = new RecentSessions();
  private readonly sealedCourier = new SealedCourier();
  private readonly streamCourier: StreamCourier;

  constructor(
    definition: ServerDefinition,
    readonly services: Services,
  ) {
    this.dispatcher = new Dispatcher(definition, services);
    this.results = new ResultEncoder(this.catalogue, definition.serverInfo);
    this.inFlight = new InFlight(services.relay);
    this.detached = new DetachedRunner(this.catalogue, services, this.inFlight);
    this.streamCourier = new StreamCourier(this.catalogue, services);
  }

  get catalogue(): Catalogue {
    return this.dispatcher.catalogue;
  }

  /** Serves one parsed message or batch. Gives the reply as JSON, or nothing if none is due. Never rejects. */
  async receive(body: unknown, exchange: Exchange): Promise<JsonText | undefined> {
    try {
      const { limits } = this.services;
      if (exceedsDepth(body, limits.jsonDepth)) throw nestedTooDeep(limits);
      if (Array.isArray(body)) return await this.receiveBatch(body, exchange);
      return await this.receiveMessage(readMessage(body), exchange, false);
    } catch (error) {
      return this.refuse(error, exchange, readId(body));
    }
  }

  /** Holds a 2025 session's own stream until either side ends it. False if there is no such session. */
  async holdSessionStream(exchange: Exchange): Promise<boolean> {
    if (claimsModernEra(NO_REQUEST, exchange) || !exchange.canStream) return false;
    const peer = this.legacyPeer(exchange);
    if (peer.sessionId === undefined) return false;
    const incoming = new IncomingRequest(NO_REQUEST, peer, exchange, this.services, false);
    await this.dispatcher.legacySubscriptions.hold(incoming, peer.sessionId);
    return true;
  }

  /** The reply to what failed outside any request's method. Over HTTP, its status is an error too. */
  refuse(error: unknown, exchange: Exchange, id?: RequestId): string {
    const reply = this.failure(error, exchange, id, false);
    if (exchange.status === 200) exchange.status = error instanceof McpUnavailableError ? 503 : 500;
    return reply;
  }

  /** Ends streams and open questions now, and gives the calls in flight time to finish. */
  async drain(graceMs: number): Promise<void> {
    this.dispatcher.listeners.close();
    this.streamCourier.close();
    await this.inFlight.drain(graceMs);
  }

  private async receiveBatch(batch: unknown[], exchange: Exchange): Promise<JsonText | undefined> {
    const { limits } = this.services;
    if (batch.length === 0) throw invalidRequest('Invalid request: the batch is empty');
    if (batch.length > limits.batchSize) {
      throw invalidRequest(
        `The batch has more messages than ${describeLimit(limits, 'batchSize')}`,
      );
    }
    const messages = batch.map(readMessage);
    if (
      messages.some((message) => claimsModernEra(message, exchange)) ||
      this.legacyPeer(exchange).client.revision !== OLDEST_REVISION
    ) {
      throw invalidRequest(`Invalid request: only revision ${OLDEST_REVISION} has batches`);
    }
    if (messages.some(isInitialize)) {
      throw invalidRequest('Invalid request: "initialize" cannot be part of a batch');
    }
    const replies = await Promise.all(
      messages.map((message) => this.receiveMessage(message, exchange, true)),
    );
    const responses = replies.filter((reply) => reply !== undefined);
    return responses.length > 0 ? `[${responses.join(',')}]` : undefined;
  }

  private receiveMessage(
    message: Message,
    exchange: Exchange,
    batched: boolean,
  ): Promise<JsonText | undefined> {
    if (message.type === 'request') return this.receiveRequest(message, exchange, batched);
    return this.receiveOneWay(message, exchange, batched).then(
      () => undefined,
      // JSON-RPC has no reply to these, so only HTTP has a way to refuse them.
      (error: unknown) => {
        const refusal = this.refuse(
          error,
          exchange,
          message.type === 'response' ? message.id : undefined,
        );
        return exchange.transport === 'http' ? refusal : undefined;
      },
    );
  }

  private async receiveRequest(
    message: RequestMessage,
    exchange: Exchange,
    batched: boolean,
  ): Promise<JsonText | undefined> {
    const modern = claimsModernEra(message, exchange);
    let incoming: IncomingRequest | undefined;
    try {
      const peer = this.peerOf(message, exchange, modern);
      incoming = new IncomingRequest(message, peer, exchange, this.services, batched);
      this.inFlight.add(incoming);
      // In 2025 a lost connection is no cancellation: that takes a notification.
      if (modern && !exchange.connection) incoming.cancelOnClose();
      const result = await this.dispatcher.dispatch(incoming);
      if (!isJsonObject(result)) {
        throw new TypeError(`The result of ${quote(message.method)} is not an object`);
      }
      return this.results.encode(result, incoming);
    } catch (error) {
      if (error instanceof McpCancelledError) return undefined;
      return this.failure(error, exchange, message.id, modern);
    } finally {
      const flushed = incoming?.reporter.close();
      if (flushed) await flushed;
      if (incoming) this.inFlight.remove(incoming);
    }
  }

  private async receiveOneWay(
    message: NotificationMessage | ResponseMessage,
    exchange: Exchange,
    batched: boolean,
  ): Promise<void> {
    const peer = claimsModernEra(message, exchange) ? undefined : this.legacyPeer(exchange);
    if (message.type === 'response') {
      if (!peer)
        throw invalidRequest('Invalid request: in this revision a client sends no responses');
      const incoming = new IncomingRequest(NO_REQUEST, peer, exchange, this.services, batched);
      await this.streamCourier.receive(message, incoming);
    } else if (message.method === 'notifications/cancelled') {
      await this.inFlight.cancel(exchange, peer?.sessionId, message.params.requestId);
    }
  }

  private peerOf(message: RequestMessage, exchange: Exchange, modern: boolean): Peer {
    if (modern) {
      const info = openEnvelope(message, exchange, this.dispatcher.nameParamOf(message.method));
      return { client: new Client(info), courier: this.sealedCourier };
    }
    if (!isInitialize(message)) return this.legacyPeer(exchange);
    // A handshake starts afresh, whatever stale session or version the client still sends.
    const client = new Client({ revision: OLDEST_REVISION, capabilities: {} });
    return { client, courier: this.streamCourier };
  }

  private legacyPeer(exchange: Exchange): Peer {
    const session = resumeSession(exchange, this.services, this.recentSessions);
    const client = new Client(legacyClient(exchange, session), exchange);
    return { client, sessionId: session?.id, courier: this.streamCourier };
  }

  private failure(
    error: unknown,
    exchange: Exchange,
    id: RequestId | undefined,
    modern: boolean,
  ): string {
    const { errors } = this.services;
    try {
      return encodeFailure(id, errors.classify(error, 'An MCP request'), exchange, modern);
    } catch (unwritable) {
      return encodeFailure(
        id,
        errors.mask(unwritable, "Writing an error's data"),
        exchange,
        modern,
      );
    }
  }
}

function isInitialize(message: Message): boolean {
  return message.type === 'request' && message.method === 'initialize' && !hasEnvelope(message);
}
