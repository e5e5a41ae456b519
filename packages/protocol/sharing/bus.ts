/**
 * Carries messages to every subscriber on every replica, the sender's own included. It is in
 * memory unless a module provides this class. Nothing is kept for one who subscribes later.
 */
export abstract class McpBus {
  abstract publish(channel: string, message: string): Promise<void>;
  /** Resolves to the function that ends the subscription, which must outlast a lost connection. */
  abstract subscribe(channel: string, listener: (message: string) => void): Promise<() => void>;
}
