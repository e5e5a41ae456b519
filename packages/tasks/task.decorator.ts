import { applyDecorators } from '@nestjs/common';
import { McpMetadata, RequiresModule } from '../core/index.js';

export const TASK = Symbol.for('nestjs-mcp-modules:task');

/** A provider of the module, by which the decorator knows that it is imported. */
export const TASKS_ENABLED = Symbol.for('nestjs-mcp-modules:tasks-enabled');

/** The options of `@McpTask`. */
export interface McpTaskOptions {
  /** Refuses a client that has no tasks, which otherwise gets a plain call. */
  readonly required?: boolean;
  /** Begins as a plain call, and becomes a task where the method awaits `becomeTask(ctx)`. */
  readonly deferred?: boolean;
  /** How long the task exists, from its creation. Default: the module's. */
  readonly ttlMs?: number;
  /** How often the client is told to poll. Default: the module's. */
  readonly pollIntervalMs?: number;
}

/** Runs a tool as a task for clients that have the Tasks extension. It goes beside `@McpTool`. */
export function McpTask(options: McpTaskOptions = {}): MethodDecorator {
  return applyDecorators(
    McpMetadata(TASK, options),
    RequiresModule(TASKS_ENABLED, '@McpTask needs McpTasksModule.forRoot() among the imports'),
  );
}
