import { isJsonObject, type JsonObject } from '../../../json-schema/index.js';
import { holderOf } from '../../call/admission.js';
import {
  IncomingRequest,
  type McpClientInfo,
  type McpResult,
  type Peer,
} from '../../call/request.js';
import type { RequestRecorder } from '../../call/request-recorder.js';
import type { View } from '../../catalogue/view.js';
import type { Method } from '../../methods/method.js';
import { SESSION_TTL_MS } from '../../state/budget.js';
import { invalidParams, invalidRequest } from '../../wire/errors.js';
import type { Exchange } from '../../wire/exchange.js';
import {
  readMessage,
  type JsonText,
  type Message,
  type RequestMessage,
  type ResponseMessage,
} from '../../wire/json-rpc.js';
import { describeLimit } from '../../wire/limits.js';
import { objectParam, stringParam } from '../../wire/params.js';
import { DEFAULT_REVISION, isLegacyRevision, LEGACY_REVISIONS } from '../../wire/revision-names.js';
import {
  isLogLevel,
  LOG_LEVELS,
  type ClientCapabilities,
  type LoggingLevel,
  type ServerCapabilities,
} from '../../wire/types.js';
import { Client, readClientInfo } from '../client.js';
import { encodeResponse, ListBytes } from '../encoding.js';
import { claims2026, isHandshake, type Revision, type RevisionHost } from '../revision.js';
import { legacyClient, RecentSessions, resumeSession, startSession } from './sessions.js';
import { legacyDescriptor, legacyResult } from './shapes.js';
import { StreamDelivery } from './stream-delivery.js';
import { SessionSubscriptions } from './subscriptions.js';

/** For a client that has not chosen. */
const DEFAULT_LEVEL: LoggingLevel = 'info';

/** About what Redis takes for one, with its key. */
const LOG_LEVEL_BYTES = 256;

/** Stands in for the request where something that is no request still passes a handler's guards. */
const NO_REQUEST: RequestMessage = { type: 'request', id: '', method: '', params: {} };

const NO_STREAM_TO_ASK_ON =
  'This needs to ask the client, and the server holds no stream open ("streaming" is false). Only a client of revision 2026-07-28 or later can be asked without one';

const BATCH_REVISION = '2025-03-26';

const [until] = LEGACY_REVISIONS;

/** The revisions of 2025, and 2024-11-05: a handshake, then a session that the client carries in a header. */
export class Revision2025 implements Revision {
  readonly methods: readonly Method[];
  /** Here a lost connection is no cancellation: that takes a notification. */
  readonly cancelsOnClose = false;
  private readonly recentSessions = new RecentSessions();
  private readonly lists = new ListBytes(legacyDescriptor);
  private readonly delivery: StreamDelivery;
  private readonly subscriptions: SessionSubscriptions;

  constructor(private readonly host: RevisionHost) {
    this.delivery = new StreamDelivery(host.services);
    this.subscriptions = new SessionSubscriptions(host);
    this.methods = [
      { name: 'initialize', until, handle: (incoming) => this.initialize(incoming) },
      { name: 'ping', until, handle: () => ({}) },
      { name: 'logging/setLevel', until, handle: setLogLevel },
      ...this.subscriptions.methods,
    ];
  }

  peerOf(message: RequestMessage, exchange: Exchange): Peer {
    if (!isHandshake(message)) return this.peerInSession(exchange);
    // A handshake starts afresh, whatever stale session or version the client still sends.
    const client = new Client({ revision: DEFAULT_REVISION, capabilities: {} });
    return { client, delivery: this.delivery, logLevel };
  }

  sessionIdOf(exchange: Exchange): string | undefined {
    return this.peerInSession(exchange).sessionId;
  }

  async receiveResponse(
    message: ResponseMessage,
    exchange: Exchange,
    batched: boolean,
    recorder: RequestRecorder | undefined,
  ): Promise<void> {
    const peer = this.peerInSession(exchange);
    const incoming = new IncomingRequest(NO_REQUEST, peer, exchange, this.host.services, batched);
    incoming.recorder = recorder;
    await this.delivery.receive(message, incoming, this.host.viewOf(incoming));
  }

  encodeResult(result: JsonObject, incoming: IncomingRequest, view: View): JsonText {
    return encodeResponse(legacyResult(result, incoming, view), incoming, this.lists);
  }

  errorOf(code: number): { code: number } {
    return { code };
  }

  /** The messages of a batch. One that breaks a rule is refused whole, before any of them runs. */
  readBatch(batch: readonly unknown[], exchange: Exchange): Message[] {
    const { limits } = this.host.services;
    if (batch.length === 0) throw invalidRequest('Invalid request: the batch is empty');
    if (batch.length > limits.batchSize) {
      throw invalidRequest(
        `The batch has more messages than ${describeLimit(limits, 'batchSize')}`,
      );
    }
    const messages = batch.map(readMessage);
    if (
      messages.some((message) => claims2026(message, exchange)) ||
      this.peerInSession(exchange).client.revision !== BATCH_REVISION
    ) {
      throw invalidRequest(`Invalid request: only revision ${BATCH_REVISION} has batches`);
    }
    if (messages.some(isHandshake)) {
      throw invalidRequest('Invalid request: "initialize" cannot be part of a batch');
    }
    return messages;
  }

  /** Holds a session's own stream until either side ends it. False if there is no such session. */
  async holdSessionStream(exchange: Exchange): Promise<boolean> {
    if (claims2026(NO_REQUEST, exchange) || !exchange.canStream) return false;
    const peer = this.peerInSession(exchange);
    if (peer.sessionId === undefined) return false;
    const incoming = new IncomingRequest(NO_REQUEST, peer, exchange, this.host.services, false);
    await this.subscriptions.hold(incoming, peer.sessionId);
    return true;
  }

  /** Ends the questions that wait for an answer. */
  close(): void {
    this.delivery.close();
  }

  /** A client that is known by its headers or its connection alone. */
  private peerInSession(exchange: Exchange): Peer {
    const session = resumeSession(
      exchange,
      this.host.services,
      this.recentSessions,
      this.readHandshake,
    );
    const client = new Client(legacyClient(exchange, session), exchange);
    const cannotBeAsked = exchange.replyOnly ? NO_STREAM_TO_ASK_ON : undefined;
    return { client, sessionId: session?.id, delivery: this.delivery, cannotBeAsked, logLevel };
  }

  private initialize({ params, exchange, services, recorder }: IncomingRequest): McpResult {
    const { serverInfo, instructions, capabilities } = this.host;
    const client = this.readHandshake(params);
    if (recorder) recorder.client = client;
    startSession(client, exchange, services);
    const advertised = capabilities.advertised(client.revision, exchange);
    return { protocolVersion: client.revision, capabilities: advertised, serverInfo, instructions };
  }

  private readonly readHandshake = (params: JsonObject): McpClientInfo => {
    const requested = stringParam(params, 'protocolVersion');
    const revision = isLegacyRevision(requested) ? requested : until;
    const offered = this.host.capabilities.of(revision);
    return {
      ...readClientInfo(params.clientInfo),
      revision,
      capabilities: usable(objectParam(params, 'capabilities'), offered),
    };
  };
}

/** Keeps the session id short, and drops the extensions that this revision is not offered. */
function usable(declared: JsonObject, offered: ServerCapabilities): ClientCapabilities {
  const { elicitation, sampling, roots, extensions } = declared;
  const shared = Object.entries(isJsonObject(extensions) ? extensions : {}).filter(([id]) =>
    Object.hasOwn(offered.extensions ?? {}, id),
  );
  return {
    elicitation,
    sampling,
    roots,
    extensions: shared.length > 0 ? Object.fromEntries(shared) : undefined,
  } as ClientCapabilities;
}

async function setLogLevel(incoming: IncomingRequest): Promise<McpResult> {
  const { sessionId, services } = incoming;
  const { level } = incoming.params;
  if (!isLogLevel(level)) {
    throw invalidParams(`Invalid params: "level" must be one of ${LOG_LEVELS.join(', ')}`);
  }
  if (!sessionId) return {};
  const { store, budget } = services;
  const key = `log-level:${sessionId}`;
  await budget.storedBytes.write(key, holderOf(incoming.request, incoming), LOG_LEVEL_BYTES, {
    set: () => store.set(key, level, SESSION_TTL_MS),
    isStored: async () => (await store.get(key)) === level,
    drop: () => void store.delete(key).catch(() => undefined),
  });
  return {};
}

const LOG_LEVEL_WAIT_MS = 250;

async function logLevel({
  sessionId,
  services: { store },
}: IncomingRequest): Promise<LoggingLevel> {
  if (!sessionId) return DEFAULT_LEVEL;
  // A log line is not worth failing a call for, nor holding its result for a store that is silent.
  const stored = await new Promise<unknown>((resolve) => {
    const timer = setTimeout(resolve, LOG_LEVEL_WAIT_MS).unref();
    void store
      .get(`log-level:${sessionId}`)
      .then(resolve, resolve)
      .finally(() => clearTimeout(timer));
  });
  return isLogLevel(stored) ? stored : DEFAULT_LEVEL;
}
