import type { McpContext } from '../core/index.js';

const LEAVE = Symbol.for('nestjs-mcp-modules:become-task');

type Deferred = McpContext & { [LEAVE]?: () => Promise<never> };

/**
 * In a tool with `@McpTask({ deferred: true })`: ends the call with a task, in which the method runs
 * again from the top with its answers and `once` results. It unwinds the method as a question does.
 * Inside the task, and for a client that has no tasks, it does nothing.
 */
export function becomeTask(context: McpContext): Promise<void> {
  return (context as Deferred)[LEAVE]?.() ?? Promise.resolve();
}

export function onBecomeTask(context: McpContext, leave: () => Promise<never>): void {
  Object.defineProperty(context, LEAVE, { value: leave, configurable: true });
}
