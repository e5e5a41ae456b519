import { randomUUID } from 'node:crypto';
import type { ErrorPolicy } from '../errors/error-policy.js';
import type { McpBus } from './bus.js';

/** What replicas tell each other. A type that a replica does not know, it skips. */
export interface RelayMessages {
  /** A 2025 client's answer, for the replica that holds the call. */
  answer: { readonly waitId: string; readonly result?: unknown; readonly failed: boolean };
  /** A 2025 client gave up a request. */
  cancel: { readonly requestKey: string };
  /** A 2025 session opened a stream, which replaces any that it had. */
  stream: { readonly sessionId: string; readonly streamId: string };
  listChanged: { readonly list: 'tools' | 'prompts' | 'resources' };
  resourceUpdated: { readonly uri: string };
}

type Type = keyof RelayMessages;

const EVERYONE = 'replicas';

/** The engine's use of the bus. It subscribes once, so that a plain call need not. */
export class Relay {
  readonly replicaId: string = randomUUID();
  private readonly listeners = new Map<string, (message: never) => void>();
  private unsubscribers: (() => void)[] = [];

  constructor(
    private readonly bus: McpBus,
    private readonly errors: ErrorPolicy,
  ) {}

  on<T extends Type>(type: T, listener: (message: RelayMessages[T]) => void): void {
    this.listeners.set(type, listener);
  }

  send<T extends Type>(type: T, message: RelayMessages[T], replicaId?: string): Promise<void> {
    return this.bus.publish(channelOf(replicaId), JSON.stringify({ ...message, type }));
  }

  async start(): Promise<void> {
    const channels = [channelOf(undefined), channelOf(this.replicaId)];
    this.unsubscribers = await Promise.all(
      channels.map((channel) => this.bus.subscribe(channel, (text) => this.receive(text))),
    );
  }

  stop(): void {
    for (const unsubscribe of this.unsubscribers.splice(0)) unsubscribe();
  }

  private receive(text: string): void {
    try {
      const message = JSON.parse(text) as { type: string };
      this.listeners.get(message.type)?.(message as never);
    } catch (error) {
      this.errors.mask(error, 'A message from the bus');
    }
  }
}

function channelOf(replicaId: string | undefined): string {
  return replicaId === undefined ? EVERYONE : `replica:${replicaId}`;
}
