import { isDeepStrictEqual } from 'node:util';
import { Inject, type Type } from '@nestjs/common';
import { HANDLER, type HandlerDeclaration } from '../decorators/handler.decorators.js';
import {
  decoratedMethods,
  earlierVersions,
  ownValues,
  prototypesOf,
  type MethodFunction,
} from '../decorators/metadata.js';
import type { Registry } from '../handlers/registry.js';
import { McpContributor } from '../seams/contributor.js';
import { withBootSource } from '../server/boot-error.js';
import { classOf, Components, type Component } from './components.js';

/** Metadata that tells Nest how to make a class or where to route it, and protects nothing. */
const WIRING =
  /^(swagger\/|design:|self:|optional:|(scope:options|path|method|host|__(injectable|controller|version)__)$)/;

/** A decorated method and what holds it. */
export interface DecoratedMethod {
  readonly component: Component;
  readonly methodName: string;
  readonly method: MethodFunction;
}

/** Contributes the decorated methods of every provider and controller. */
@McpContributor({ order: Number.MIN_SAFE_INTEGER })
export class HandlerScanner {
  constructor(@Inject(Components) private readonly components: Components) {}

  contribute(registry: Registry): void {
    for (const found of this.components.all()) {
      const component = withDeclaringClass(found);
      for (const methodName of decoratedMethods(component.type)) {
        withBootSource(`${component.type.name}.${methodName}`, () => {
          this.scanMethod(registry, component, methodName);
        });
      }
    }
  }

  private scanMethod(registry: Registry, component: Component, methodName: string): void {
    const { type } = component;
    const method = Reflect.get(type.prototype as object, methodName) as MethodFunction;
    // An override that declares itself anew replaces what its base declared.
    const declarations = prototypesOf(type)
      .map((prototype) => ownValues<HandlerDeclaration>(HANDLER, prototype, methodName))
      .find((own) => own.length > 0);
    if (!declarations) {
      throw new Error(
        'its MCP decorators do nothing without @McpTool, @McpPrompt, @McpResource or @McpResourceTemplate',
      );
    }
    checkNothingWasDropped(type, methodName, method);
    checkNothingIsOverlooked(component, methodName);
    for (const declaration of declarations) {
      registry.decorated(declaration, { component, methodName, method });
    }
  }
}

/** A test double of another class still serves the handlers of the class that it stands in for. */
function withDeclaringClass(component: Component): Component {
  const { token } = component.wrapper;
  const standsIn = typeof token === 'function' && decoratedMethods(component.type).length === 0;
  return standsIn ? { ...component, type: token as Type } : component;
}

/**
 * Nest keeps `@UseGuards` and `SetMetadata` on the function itself. An override, or a decorator that
 * wraps the method, leaves them behind, and the handler would be served without its protection.
 */
function checkNothingWasDropped(type: Type, methodName: string, method: MethodFunction): void {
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
  { type, wrapper }: Component,
  methodName: string,
  instance: unknown = wrapper.instance,
): void {
  const provided = wrapper.isNotMetatype ? classOf(instance) : (wrapper.metatype as Type);
  if (!provided || provided === type || type.prototype instanceof provided) return;
  const methodOf = ({ prototype }: Type): unknown => Reflect.get(prototype as object, methodName);
  const key = keyOnlyOn(provided, type) ?? keyOnlyOn(methodOf(provided), methodOf(type));
  if (key === undefined) return;
  throw new Error(
    provided.prototype === type.prototype
      ? `a decorator has replaced the class, so the "${key}" metadata of those above it would be ignored. Put that decorator above the others`
      : `the "${key}" metadata of ${provided.name}, which stands in for ${type.name}, would be ignored. Move its decorator to ${type.name}`,
  );
}

function keyOnlyOn(target: unknown, other: unknown): string | undefined {
  if (typeof target !== 'function') return undefined;
  const differs = (key: unknown): boolean =>
    !isDeepStrictEqual(Reflect.getMetadata(key, target), Reflect.getMetadata(key, other as object));
  return (Reflect.getMetadataKeys(target) as unknown[])
    .filter(differs)
    .map(String)
    .find((key) => !WIRING.test(key));
}
