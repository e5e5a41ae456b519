import { isDeepStrictEqual } from 'node:util';
import type { Type } from '@nestjs/common';
import { andThen } from '../../protocol/index.js';
import type { McpScoped } from '../decorators/customizer.js';
import { HANDLER } from '../decorators/handlers.js';
import { earlierVersions, VERSIONS, type MethodFunction } from '../decorators/metadata.js';
import { PARAMETER } from '../decorators/parameters.js';
import { classOf, type Component, type Components, type DecoratedMethod } from './components.js';

/** Metadata that tells Nest how to make a class or where to route it, and protects nothing. */
const WIRING =
  /^(swagger\/|design:|self:|optional:|(scope:options|path|method|host|__(injectable|controller|version)__)$)/;

/** What an override repeats to remain the same handler. */
const DECLARING: readonly unknown[] = [HANDLER, PARAMETER, VERSIONS];

/**
 * Nest keeps `@UseGuards` and `SetMetadata` on the function itself. An override, or a decorator that
 * wraps the method, leaves them behind, and the handler would be served without its protection.
 */
export function checkNothingWasDropped(
  type: Type,
  methodName: string,
  method: MethodFunction,
): void {
  const dropped = earlierVersions(type, methodName)
    .flatMap((version) => Reflect.getOwnMetadataKeys(version) as unknown[])
    .filter((key) => !Reflect.hasMetadata(key, method))
    .map(String)
    .find((key) => !/^(swagger\/|path$|method$)/.test(key));
  if (dropped !== undefined) {
    throw new Error(
      `an override or a wrapping decorator has replaced the method and dropped its "${dropped}" metadata. ` +
        'Repeat the decorators on the override, or put the wrapping decorator below the others',
    );
  }
}

/**
 * Decorators are read from one class. The provider's own may be another: one that stands in for it,
 * or a proxy that a class decorator returned. A guard on that one would not run.
 */
export function checkNothingIsOverlooked(
  component: Component,
  methodName: string,
  instance: unknown = component.wrapper.instance,
): void {
  refuseOverlooked(component, instance, overlookedKeys(component, methodName, instance));
}

function refuseOverlooked(component: Component, instance: unknown, [key]: readonly string[]): void {
  if (key === undefined) return;
  const { type } = component;
  const provided = providedClass(component, instance) as Type;
  throw new Error(
    provided.prototype === type.prototype
      ? `a decorator has replaced the class, so the "${key}" metadata of those above it would be ignored. Put that decorator above the others`
      : `the "${key}" metadata of ${provided.name}, which stands in for ${type.name}, would be ignored. Move its decorator to ${type.name}`,
  );
}

/** The keys of metadata in which the provider's own class and method differ from the component's. */
function overlookedKeys(component: Component, methodName: string, instance: unknown): string[] {
  const { type } = component;
  const provided = standIn(component, instance);
  if (!provided) return [];
  const methodOf = ({ prototype }: Type): unknown => Reflect.get(prototype as object, methodName);
  return [...keysOnlyOn(provided, type), ...keysOnlyOn(methodOf(provided), methodOf(type))];
}

/**
 * As `overlookedKeys`, with those of MCP decorators on the method, which are kept by its name. They
 * do not stop the boot, as an app that had them booted on 0.1.
 */
export function keysAddedBy(component: Component, methodName: string, instance: unknown): string[] {
  const prototype = standIn(component, instance)?.prototype as object | undefined;
  if (!prototype) return [];
  const valueOn = (target: unknown, key: unknown): unknown =>
    Reflect.getMetadata(key, target as object, methodName);
  const byName = (Reflect.getMetadataKeys(prototype, methodName) as unknown[])
    .filter((key) => !DECLARING.includes(key))
    .filter(
      (key) => !isDeepStrictEqual(valueOn(prototype, key), valueOn(component.type.prototype, key)),
    )
    .map(String)
    .filter((key) => !WIRING.test(key));
  return [...overlookedKeys(component, methodName, instance), ...byName];
}

/** The first key of a method's metadata that a guard could be meant to act on. */
export function protectingKeyOf(method: MethodFunction): string | undefined {
  return keysOnlyOn(method, {})[0];
}

function providedClass({ wrapper }: Component, instance: unknown): Type | undefined {
  return wrapper.isNotMetatype ? classOf(instance) : (wrapper.metatype as Type);
}

/** The provider's own class, unless it is the component's or one of its bases. */
function standIn(component: Component, instance: unknown): Type | undefined {
  const { type } = component;
  const provided = providedClass(component, instance);
  return !provided || provided === type || type.prototype instanceof provided
    ? undefined
    : provided;
}

function keysOnlyOn(target: unknown, other: unknown): string[] {
  if (typeof target !== 'function') return [];
  const differs = (key: unknown): boolean =>
    !isDeepStrictEqual(Reflect.getMetadata(key, target), Reflect.getMetadata(key, other as object));
  return (Reflect.getMetadataKeys(target) as unknown[])
    .filter(differs)
    .map(String)
    .filter((key) => !WIRING.test(key));
}

/** What a scoped factory makes is known only once it has run, so its product is checked here. */
export async function checkedProvider<Instance>(
  { component, methodName }: DecoratedMethod,
  components: Components,
): Promise<McpScoped<Instance>> {
  const { isNotMetatype, isTransient } = component.wrapper;
  const provider = await components.scoped<Instance>(component.wrapper);
  if (!isNotMetatype) return provider;
  const get: typeof provider.get = (request) =>
    andThen(provider.get(request), (instance) => {
      refuseOverlooked(component, instance, keysAddedBy(component, methodName, instance));
      return instance;
    });
  if (provider.requestScoped) return { requestScoped: true, get };
  if (!isTransient) return provider;
  const instance = await provider.get({ headers: {} });
  checkNothingIsOverlooked(component, methodName, instance);
  const adds = keysAddedBy(component, methodName, instance).length > 0;
  return adds ? { requestScoped: false, get } : provider;
}
