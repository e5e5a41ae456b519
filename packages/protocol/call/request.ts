import type { JsonObject } from '../../json-schema/index.js';
import type { Budget } from '../state/budget.js';
import type { Relay } from '../state/bus.js';
import type { Sealing } from '../state/sealing.js';
import type { McpStore } from '../state/store.js';
import type { ErrorPolicy } from '../wire/error-policy.js';
import { McpCancelledError } from '../wire/errors.js';
import type { Exchange, McpNarrowing, McpPlatformRequest, McpTransport } from '../wire/exchange.js';
import { encodeRequest, type RequestId, type RequestMessage } from '../wire/json-rpc.js';
import type { McpLimits } from '../wire/limits.js';
import type { ClientCapabilities, LoggingLevel } from '../wire/types.js';
import type { Admission } from './admission.js';
import { Cancellation } from './cancellation.js';
import type { FormSchemas } from './form-schemas.js';
import type { Call } from './handler.js';
import type { McpPrincipal } from './principal.js';
import { StreamReporter, type Reporter } from './reporter.js';
import type { RequestLog, RequestRecorder } from './request-recorder.js';
import type { Delivery } from './rounds.js';

/** What a handler may need of a client. `elicitation` is forms and confirmations. */
export type McpClientFeature =
  'elicitation' | 'elicitation.url' | 'sampling' | 'sampling.tools' | 'sampling.context' | 'roots';

/** What a client says of itself, as plain JSON. Never base access on it. */
export interface McpClientInfo {
  readonly name?: string;
  readonly version?: string;
  /** The protocol revision in use, such as `2026-07-28`. */
  readonly revision: string;
  readonly capabilities: ClientCapabilities;
}

/** The program on the other end. */
export interface McpClient extends McpClientInfo {
  /** Whether a question of this kind can reach it. If not, asking fails with -32021. */
  supports(feature: McpClientFeature): boolean;
}

/** What every part of one server shares. */
export interface Services {
  /** `default`, or a key of the option `servers`. */
  readonly server: string;
  readonly limits: Required<McpLimits>;
  readonly budget: Budget;
  readonly errors: ErrorPolicy;
  readonly sealer: Sealing;
  /** If not, what is sealed opens in this process alone. */
  readonly hasSecrets: boolean;
  readonly store: McpStore;
  readonly relay: Relay;
  readonly forms: FormSchemas;
  readonly requestLog: RequestLog;
  /** Whether a denied call is answered as if its handler did not exist. */
  readonly conceal: boolean;
  principalOf(request: McpPlatformRequest): McpPrincipal | undefined;
}

/** One JSON-RPC request, the same in every revision. */
export interface McpRequest {
  readonly id: RequestId;
  /** As the client sent it, so possibly a method that does not exist. */
  readonly method: string;
  /** Whether the server has a method of that name. */
  readonly knownMethod: boolean;
  readonly params: Readonly<Record<string, unknown>>;
  readonly client: McpClient;
  readonly transport: McpTransport;
  /** The server that was called: `default`, or a key of the option `servers`. */
  readonly server: string;
  /** Present if the URL asks for a part of the server. */
  readonly narrowing?: McpNarrowing;
  /** The HTTP platform's request. Without HTTP, a stub that has no headers. */
  readonly request: McpPlatformRequest;
  /** The caller as known so far. A handler's own guards may name one later. */
  readonly principal: McpPrincipal | undefined;
  /** What modules put here, such as a trace's context, is here again when the call runs detached. */
  readonly propagated: Record<string, string>;
  /** Sets the status and headers of the HTTP reply, unless it has begun. */
  setHttpStatus(status: number, headers?: Readonly<Record<string, string>>): void;
}

/** A JSON-RPC result, before the fields that belong to a revision are added. */
export type McpResult = object;

/** Who sent a request, and how to talk back. A revision makes it, so that nothing here knows one. */
export interface Peer {
  readonly client: McpClient;
  /** Of a 2025 client that has one. */
  readonly sessionId?: string;
  readonly delivery: Delivery;
  /** Why no question can reach it, whatever it has declared. */
  readonly cannotBeAsked?: string;
  /** Default: the request's own stream. */
  readonly reporter?: Reporter;
  /** The lowest level that the client wants, or undefined if it wants no log. */
  logLevel(incoming: IncomingRequest): Promise<LoggingLevel | undefined>;
  /** Throws if the request's headers contradict a call's arguments. */
  checkHeaders?(call: Call): void;
}

export class IncomingRequest implements McpRequest {
  readonly id: RequestId;
  readonly method: string;
  knownMethod = true;
  readonly params: JsonObject;
  readonly client: McpClient;
  readonly sessionId: string | undefined;
  readonly delivery: Delivery;
  readonly reporter: Reporter;
  readonly cancellation: Cancellation;
  readonly propagated: Record<string, string> = {};
  /** Absent where no client's request is being served, as in a task. */
  admission: Admission | undefined;
  /** Present only while something listens to the request log. */
  recorder: RequestRecorder | undefined;

  /** @param batched Whether other messages came on the same platform request. */
  constructor(
    message: RequestMessage,
    readonly peer: Peer,
    readonly exchange: Exchange,
    readonly services: Services,
    readonly batched: boolean,
  ) {
    this.id = message.id;
    this.method = message.method;
    this.params = message.params;
    this.client = peer.client;
    this.sessionId = peer.sessionId;
    this.delivery = peer.delivery;
    this.reporter = peer.reporter ?? new StreamReporter(this);
    this.cancellation = new Cancellation((error) =>
      services.errors.classify(error, 'An abandoned call'),
    );
  }

  get transport(): McpTransport {
    return this.exchange.transport;
  }

  get server(): string {
    return this.services.server;
  }

  get narrowing(): McpNarrowing | undefined {
    return this.exchange.narrowing;
  }

  get request(): McpPlatformRequest {
    return this.exchange.request;
  }

  get principal(): McpPrincipal | undefined {
    return this.services.principalOf(this.request);
  }

  /** Sends a notification ahead of the reply, unless the request has been given up. */
  notify(method: string, params: object): void {
    if (!this.cancellation.aborted)
      this.exchange.send(encodeRequest(undefined, { method, params }));
  }

  cancelOnClose(): void {
    this.exchange.onClose(() => this.cancellation.abort(new McpCancelledError()));
  }

  setHttpStatus(status: number, headers: Readonly<Record<string, string>> = {}): void {
    this.exchange.status = status;
    for (const [name, value] of Object.entries(headers)) this.exchange.setHeader(name, value);
  }
}
