import { McpDecoratorError } from '../options/checks.js';
import { McpMetadata, ownValues } from './metadata.js';

export const SERVERS = Symbol.for('nestjs-mcp-modules:servers');
export const TOOLSET = Symbol.for('nestjs-mcp-modules:toolset');

/**
 * Serves a class's handlers, or one method, on these servers alone. Without it, a handler is on
 * `default`. A method's replaces its class's.
 */
export function McpServers(...names: string[]): ClassDecorator & MethodDecorator {
  return once('@McpServers', SERVERS, names);
}

/** Puts a class's handlers, or one method, in a toolset. A method's replaces its class's. */
export function McpToolset(name: string): ClassDecorator & MethodDecorator {
  return once('@McpToolset', TOOLSET, name);
}

/** Of two in one place, neither would plainly win. */
function once(decorator: string, key: symbol, value: unknown): ClassDecorator & MethodDecorator {
  return (target: object, methodName?: string | symbol): void => {
    if (ownValues(key, target, methodName).length > 0) {
      const owner = typeof target === 'function' ? target.name : target.constructor.name;
      const place = methodName === undefined ? owner : `${owner}.${String(methodName)}`;
      throw new McpDecoratorError(`${place}: write ${decorator} once`);
    }
    (McpMetadata(key, value) as (target: object, name?: string | symbol) => void)(
      target,
      methodName,
    );
  };
}
