import type { Type } from '@nestjs/common';
import { McpDecoratorError } from '../options/checks.js';

/** A method as a decorator or a guard sees it. */
export type MethodFunction = (...parameters: never[]) => unknown;

/** A decorator that fits a class, a method or a method's parameter. */
export type McpDecorator = ClassDecorator & MethodDecorator & ParameterDecorator;

type Key = string | symbol;

const DECORATED_METHODS = Symbol.for('nestjs-mcp-modules:decorated-methods');
export const VERSIONS = Symbol.for('nestjs-mcp-modules:method-versions');

/**
 * Records a value on a class or a method, for a customizer to read with `handler.metadata(key)`.
 * Unlike `SetMetadata`, values add up, and they survive decorators that replace the method.
 */
export function McpMetadata(key: string | symbol, value: unknown): McpDecorator {
  return (target: object, methodName?: Key): void => {
    if (methodName !== undefined) noteMethod(target, methodName);
    // Decorators run from the bottom up, and values are kept in the order in which they are written.
    defineOwn(key, [value, ...ownValues(key, target, methodName)], target, methodName);
  };
}

/** The values on a class and its bases, then on the method in each of them. Bases come first. */
export function readMetadata<T>(key: Key, type: Type, methodName?: string): T[] {
  const prototypes = prototypesOf(type).reverse();
  const values: T[] = [];
  for (const each of prototypes) values.push(...ownValues<T>(key, each.constructor));
  if (methodName)
    for (const each of prototypes) values.push(...ownValues<T>(key, each, methodName));
  return values;
}

export function ownValues<T>(key: Key, target: object, methodName?: Key): T[] {
  return (Reflect.getOwnMetadata(key, target, methodName as Key) as T[] | undefined) ?? [];
}

/** A class's prototype and those of its bases, nearest first. */
export function prototypesOf(type: Type): object[] {
  const chain: object[] = [];
  let prototype = type.prototype as object | null | undefined;
  while (prototype && prototype !== Object.prototype) {
    chain.push(prototype);
    prototype = Object.getPrototypeOf(prototype) as object | null;
  }
  return chain;
}

/** The names of the methods, inherited ones too, that carry any MCP decorator. */
export function decoratedMethods(type: Type): string[] {
  const prototypes = prototypesOf(type).reverse();
  return [...new Set(prototypes.flatMap((each) => ownValues<string>(DECORATED_METHODS, each)))];
}

/** Every function that a method has been, before an override or a wrapping decorator replaced it. */
export function earlierVersions(type: Type, methodName: string): MethodFunction[] {
  return readMetadata<MethodFunction>(VERSIONS, type, methodName);
}

/** Notes the function that a method decorator was given, which a later one may replace. */
export function noteVersion(prototype: object, methodName: Key, version: unknown): void {
  const versions = ownValues(VERSIONS, prototype, methodName);
  if (!versions.includes(version))
    defineOwn(VERSIONS, [...versions, version], prototype, methodName);
}

function noteMethod(prototype: object, methodName: Key): void {
  const method: unknown = Object.getOwnPropertyDescriptor(prototype, methodName)?.value;
  if (
    typeof prototype === 'function' ||
    typeof method !== 'function' ||
    typeof methodName !== 'string'
  ) {
    const owner = typeof prototype === 'function' ? prototype.name : prototype.constructor.name;
    throw new McpDecoratorError(
      `${owner}.${String(methodName)}: MCP decorators go on instance methods, not on static ones, properties or accessors`,
    );
  }
  noteVersion(prototype, methodName, method);
  const names = ownValues<string>(DECORATED_METHODS, prototype);
  if (names.at(-1) === methodName) return;
  names.push(methodName);
  defineOwn(DECORATED_METHODS, names, prototype);
}

function defineOwn(key: Key, values: unknown[], target: object, methodName?: Key): void {
  Reflect.defineMetadata(key, values, target, methodName as Key);
}
