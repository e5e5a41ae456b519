import { invalidRequest } from '../errors/errors.js';
import { describeLimit, type McpLimits } from '../limits.js';
import { readMessage, type Message } from '../messages/json-rpc.js';
import { claimsModernEra, isHandshake } from '../revisions/modern-envelope.js';
import { OLDEST_REVISION } from '../revisions/revisions.js';
import type { Exchange } from './exchange.js';
import type { Peers } from './peers.js';

/** The messages of a batch. One that breaks a rule is refused whole, before any of them runs. */
export function readBatch(
  batch: readonly unknown[],
  exchange: Exchange,
  peers: Peers,
  limits: McpLimits,
): Message[] {
  if (batch.length === 0) throw invalidRequest('Invalid request: the batch is empty');
  if (batch.length > limits.batchSize) {
    throw invalidRequest(`The batch has more messages than ${describeLimit(limits, 'batchSize')}`);
  }
  const messages = batch.map(readMessage);
  if (
    messages.some((message) => claimsModernEra(message, exchange)) ||
    peers.legacy(exchange).client.revision !== OLDEST_REVISION
  ) {
    throw invalidRequest(`Invalid request: only revision ${OLDEST_REVISION} has batches`);
  }
  if (messages.some(isHandshake)) {
    throw invalidRequest('Invalid request: "initialize" cannot be part of a batch');
  }
  return messages;
}
