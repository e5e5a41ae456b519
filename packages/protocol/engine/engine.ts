import type { McpClient } from '../context/client.js';
import { invalidRequest, quote } from '../errors/errors.js';
import type { Catalogue } from '../handlers/catalogue.js';
import { describeLimit } from '../limits.js';
import {
  encodeResponse,
  readId,
  readMessage,
  type Message,
  type RequestId,
  type RequestMessage,
} from '../messages/json-rpc.js';
import { isJsonObject } from '../messages/json.js';
import { encodeFailure } from '../revisions/error-encoder.js';
import { legacyClient, resumeSession } from '../revisions/legacy-session.js';
import { claimsModernEra, hasEnvelope, openEnvelope } from '../revisions/modern-envelope.js';
import { ResultEncoder } from '../revisions/result-encoder.js';
import { OLDEST_REVISION } from '../revisions/revisions.js';
import { exceedsDepth } from '../schemas/index.js';
import { Dispatcher, type ServerDefinition } from './dispatcher.js';
import type { Exchange } from './exchange.js';
import { IncomingRequest } from './incoming-request.js';
import type { Services } from './services.js';

/** The edge of the server: picks a message's era, and writes the reply in that era's shape. */
export class Engine {
  private readonly dispatcher: Dispatcher;
  private readonly results: ResultEncoder;

  constructor(
    definition: ServerDefinition,
    readonly services: Services,
  ) {
    this.dispatcher = new Dispatcher(definition);
    this.results = new ResultEncoder(this.catalogue, definition.serverInfo);
  }

  get catalogue(): Catalogue {
    return this.dispatcher.catalogue;
  }

  /** Serves one parsed message or batch. Gives the reply as JSON, or nothing if none is due. Never rejects. */
  async receive(body: unknown, exchange: Exchange): Promise<string | undefined> {
    try {
      const { limits } = this.services;
      if (exceedsDepth(body, limits.jsonDepth)) {
        throw invalidRequest(
          `The JSON is nested deeper than ${describeLimit(limits, 'jsonDepth')}`,
        );
      }
      if (Array.isArray(body)) return await this.receiveBatch(body, exchange);
      return await this.receiveMessage(readMessage(body), exchange, false);
    } catch (error) {
      return this.refuse(error, exchange, readId(body));
    }
  }

  /** The reply to something that failed. It also sets the exchange's status. */
  refuse(error: unknown, exchange: Exchange, id?: RequestId, modern = false): string {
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

  private async receiveBatch(batch: unknown[], exchange: Exchange): Promise<string | undefined> {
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
      this.legacyClientOf(exchange).revision !== OLDEST_REVISION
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

  private async receiveMessage(
    message: Message,
    exchange: Exchange,
    batched: boolean,
  ): Promise<string | undefined> {
    const modern = claimsModernEra(message, exchange);
    if (message.type !== 'request') {
      if (modern && message.type === 'response') {
        throw invalidRequest('Invalid request: in this revision a client sends no responses');
      }
      if (!modern) this.legacyClientOf(exchange);
      return undefined;
    }
    try {
      const client = this.clientOf(message, exchange, modern);
      const incoming = new IncomingRequest(message, client, exchange, this.services, batched);
      const result = await this.dispatcher.dispatch(incoming);
      if (!isJsonObject(result)) {
        throw new TypeError(`The result of ${quote(message.method)} is not an object`);
      }
      return encodeResponse(message.id, this.results.encode(result, incoming));
    } catch (error) {
      return this.refuse(error, exchange, message.id, modern);
    }
  }

  private clientOf(message: RequestMessage, exchange: Exchange, modern: boolean): McpClient {
    if (modern) return openEnvelope(message, exchange, this.dispatcher.nameParamOf(message.method));
    // A handshake starts afresh, whatever stale session or version the client still sends.
    if (isInitialize(message)) return { revision: OLDEST_REVISION, capabilities: {} };
    return this.legacyClientOf(exchange);
  }

  private legacyClientOf(exchange: Exchange): McpClient {
    return legacyClient(exchange, resumeSession(exchange, this.services));
  }
}

function isInitialize(message: Message): boolean {
  return message.type === 'request' && message.method === 'initialize' && !hasEnvelope(message);
}
