import { EventEmitter } from 'node:events';
import { McpBus } from './bus.js';

/** The bus of one process. */
export class MemoryBus extends McpBus {
  private readonly events = new EventEmitter().setMaxListeners(0);

  publish(channel: string, message: string): Promise<void> {
    // The prefix keeps a channel from being one of the emitter's own events, such as "error".
    this.events.emit(`:${channel}`, message);
    return Promise.resolve();
  }

  subscribe(channel: string, listener: (message: string) => void): Promise<() => void> {
    this.events.on(`:${channel}`, listener);
    return Promise.resolve(() => void this.events.off(`:${channel}`, listener));
  }
}
