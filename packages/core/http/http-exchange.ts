import type { IncomingMessage, ServerResponse } from 'node:http';
import Negotiator from 'negotiator';
import {
  callerOf,
  type Exchange,
  type HttpHeaders,
  type JsonText,
  type McpNarrowing,
  type McpPlatformRequest,
} from '../../protocol/index.js';
import type { Settings } from '../options/settings.js';
import { DEFAULT_CHALLENGE } from '../servers/gates.js';
import { replaceCredentials } from './caller-headers.js';
import { eventOf, KEEP_ALIVE, type EventStreams } from './event-stream.js';
import { LocalSocket } from './local-socket.js';
import type { RequestBody } from './request-body.js';
import { isClosed, onResponseEnd } from './response-end.js';

const JSON_TYPE = 'application/json';
const SSE_TYPE = 'text/event-stream';
/** What the protocol tells clients to send, and so not worth parsing. */
const USUAL_ACCEPT = `${JSON_TYPE}, ${SSE_TYPE}`;

/** One HTTP request, as a platform hands it over. */
export interface PlatformCall {
  readonly request: McpPlatformRequest;
  readonly response: unknown;
  readonly rawRequest: IncomingMessage;
  readonly rawResponse: ServerResponse;
  /** Absent on any method but POST. */
  readonly body: RequestBody | undefined;
  /** Called just before the reply is written to the raw response. */
  readonly takeOver?: () => void;
  /** Present if the app has hooks that a reply which is no stream must pass. */
  readonly sendThroughHooks?: (status: number, json: string | undefined) => void;
}

/** One request below a mount. Its body is absent if it was too large or cannot be read. */
export interface TreeCall extends Omit<PlatformCall, 'body'> {
  readonly body: Buffer | undefined;
}

/** Writes the reply to one HTTP request: JSON, unless something has to go out ahead of it. */
export class HttpExchange implements Exchange {
  readonly transport = 'http';
  readonly request: McpPlatformRequest;
  readonly response: unknown;
  status = 200;
  narrowing: McpNarrowing | undefined;
  sentHeaders: HttpHeaders | undefined;
  arrivedAt: number | undefined;

  private readonly raw: ServerResponse;
  private streaming = false;
  private finished = false;
  private keepAliveTimer: NodeJS.Timeout | undefined;
  private closeListeners: Set<() => void> | undefined;

  constructor(
    private readonly call: PlatformCall,
    private readonly streams: EventStreams,
    private readonly settings: Pick<Settings, 'keepAliveMs' | 'streaming'>,
  ) {
    this.request = call.request;
    this.response = call.response;
    this.raw = call.rawResponse;
  }

  get replyOnly(): boolean {
    return !this.settings.streaming;
  }

  get canStream(): boolean {
    return !this.replyOnly && this.readsEvents;
  }

  /** Only a client that names SSE is taken to read it. One that accepts anything expects JSON. */
  private get readsEvents(): boolean {
    const types = new Negotiator(this.asSent).mediaTypes();
    return types.some((type) => type.toLowerCase() === SSE_TYPE);
  }

  get bodyBytes(): number {
    const { body } = this.call;
    return body instanceof Buffer ? body.length : 0;
  }

  get localUser(): unknown {
    const { socket } = this.call.rawRequest;
    return socket instanceof LocalSocket ? socket.user : undefined;
  }

  private get asSent(): { readonly headers: HttpHeaders } {
    return this.sentHeaders ? { headers: this.sentHeaders } : this.call.rawRequest;
  }

  /** If a gate has pinned the caller. It does nothing a second time. */
  replaceCredentials(): void {
    const pinned = callerOf(this.request)?.pinned;
    if (!pinned || this.sentHeaders) return;
    this.sentHeaders = replaceCredentials(this.request, this.call.rawRequest, pinned);
  }

  setHeader(name: string, value: string): void {
    if (!this.raw.headersSent) this.raw.setHeader(name, value);
  }

  openStream(): void {
    if (!this.streaming) this.streams.checkRoomFor(this.request);
    // Some clients and proxies report no open stream until its first byte.
    if (!this.streaming) this.write(KEEP_ALIVE);
  }

  get backlog(): Exchange['backlog'] {
    return this.streams.backlogOf(this.raw);
  }

  send(json: string): void {
    this.write(eventOf(json));
  }

  keepAlive(): void {
    if (this.finished || this.replyOnly) return;
    this.keepAliveTimer ??= setInterval(() => {
      // A write would hide from the socket's timeout that the client has stopped reading.
      if (this.raw.writableLength === 0) this.write(KEEP_ALIVE);
    }, this.settings.keepAliveMs).unref();
  }

  onClose(listener: () => void): () => void {
    if (isClosed(this.raw)) queueMicrotask(listener);
    if (!this.closeListeners) {
      const listeners = (this.closeListeners = new Set());
      onResponseEnd(this.raw, () => {
        if (!this.finished) for (const each of listeners) each();
      });
    }
    this.closeListeners.add(listener);
    return () => void this.closeListeners?.delete(listener);
  }

  /** Ends the exchange with a JSON-RPC reply, or with none. */
  finish(reply: JsonText | undefined): void {
    const { raw } = this;
    const wantsEvents = reply !== undefined && this.status === 200 && this.acceptsOnlyEvents();
    if (reply !== undefined && (this.streaming || wantsEvents))
      this.write(eventOf(reply.toString()), true);
    this.finished = true;
    clearInterval(this.keepAliveTimer);
    if (this.streaming) {
      const { socket } = raw;
      // A Lambda adapter has a stub for a socket, with no `end` and no length.
      raw.end(() => void (this.streams.draining && socket?.end?.()));
      return;
    }
    // A guard or an interceptor may have answered by itself.
    if (raw.headersSent) return;
    const { sendThroughHooks } = this.call;
    if (!sendThroughHooks) this.call.takeOver?.();
    if (this.streams.draining) raw.setHeader('Connection', 'close');
    if (this.status === 401 && !raw.hasHeader('WWW-Authenticate'))
      raw.setHeader('WWW-Authenticate', DEFAULT_CHALLENGE);
    // Compression middleware reads it as the reply is written.
    const encodings = this.sentHeaders?.['accept-encoding'];
    if (encodings) this.call.rawRequest.headers['accept-encoding'] = String(encodings);
    const json = sendThroughHooks && reply?.toString();
    if (sendThroughHooks) sendThroughHooks(reply === undefined ? 202 : this.status, json);
    else if (reply === undefined) writeAccepted(raw);
    else writeJson(raw, this.status, reply);
    // What a hook has yet to write is held too.
    const unread = raw.writableEnded || json === undefined ? raw.writableLength : json.length;
    if (!unread) return;
    this.dropIfStalled();
    this.streams.countUnread(raw, this.request, unread);
  }

  /** What cannot be streamed is left out: the call still gets its result. */
  private write(text: string, isReply = false): void {
    if (this.finished || isClosed(this.raw)) return;
    if (!this.streaming) {
      const mayStart = isReply ? this.readsEvents : this.canStream;
      if (this.raw.headersSent || !mayStart || !this.streams.hasRoomFor(this.request)) return;
      this.streaming = true;
      this.call.takeOver?.();
      this.streams.start(this.raw, this.request);
      this.dropIfStalled();
      this.keepAlive();
    }
    this.streams.write(this.raw, text, isReply);
  }

  private dropIfStalled(): void {
    const { raw } = this;
    // Fastify's `inject` has a stub for a socket, with no timeout.
    if (typeof raw.socket?.setTimeout !== 'function') return;
    raw.setTimeout(
      this.streams.limits.stallMs,
      () => void (raw.writableLength > 0 && raw.destroy()),
    );
  }

  private acceptsOnlyEvents(): boolean {
    if (this.asSent.headers.accept === USUAL_ACCEPT) return false;
    const accepted = new Negotiator(this.asSent).mediaTypes([JSON_TYPE, SSE_TYPE]);
    return accepted.length === 1 && accepted[0] === SSE_TYPE;
  }
}

function writeAccepted(response: ServerResponse): void {
  // Not chained, as a Lambda adapter's `writeHead` returns nothing.
  response.writeHead(202, { 'Content-Length': 0 });
  response.end();
}

function writeJson(response: ServerResponse, status: number, json: JsonText): void {
  const length = typeof json === 'string' ? Buffer.byteLength(json) : json.byteLength;
  response.writeHead(status, { 'Content-Type': JSON_TYPE, 'Content-Length': length });
  if (typeof json === 'string') {
    response.end(json);
    return;
  }
  response.cork();
  for (const part of json.parts) response.write(part);
  response.end();
}

/** A request that is meant for one route. */
export interface RoutedRequest {
  readonly method: string;
  readonly path: string;
  /** That of the route. */
  readonly pattern: string;
  /** The same path with values that mean nothing. */
  readonly sample: string;
  readonly constraints: Readonly<Record<string, unknown>>;
}

/** How the endpoint gets onto one HTTP framework. Made before Nest adds its body parsers. */
export interface Platform {
  /** The last segment of a pattern that takes the rest of a path, and its key in `request.params`. */
  readonly wildcard: { readonly segment: string; readonly param: string };
  /** Called after the app's own middleware is in place, so that it runs first. */
  mount(path: string, handle: (call: PlatformCall) => Promise<void>): void;
  /** Serves a path and all below it, with a body of any type. Called as late as `mount`. */
  mountTree(path: string, maxBodyBytes: number, handle: (call: TreeCall) => Promise<void>): void;
  /** The path of a controller's route that gets such a request first, where order decides. */
  routeAhead?(method: string, path: string): string | undefined;
  readonly isHttp2Only?: boolean;
  /** What the app's parser makes of a query. @param path That of any route that takes POST. */
  parseQuery(query: string, path: string): unknown;
  /** The path parameters of the route that the router chooses. Nothing if it finds none. */
  paramsAt(request: RoutedRequest): object | undefined;
  /** Does what `listen()` would before the first request, if the framework needs anything. */
  ready?(): Promise<void>;
}
