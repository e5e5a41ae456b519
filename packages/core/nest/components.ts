import { Inject, Injectable, type InjectionToken, type Type } from '@nestjs/common';
import { DiscoveryService, ModuleRef, ModulesContainer } from '@nestjs/core';
import type { McpScoped } from '../decorators/customizer.js';
import type { ExtensionPoint } from '../decorators/extension-points.js';
import { decoratedMethods, type MethodFunction } from '../decorators/metadata.js';
import { BootError } from '../options/checks.js';
import type { InstanceWrapper, NestModule } from './internals.js';
import { enterRequestScope, needsRequestScope } from './request-scope.js';

/** A provider or controller of the app. */
export interface Component {
  readonly type: Type;
  readonly wrapper: InstanceWrapper;
  readonly module: NestModule;
}

/** A decorated method and what holds it. */
export interface DecoratedMethod {
  readonly component: Component;
  readonly methodName: string;
  readonly method: MethodFunction;
}

export function isController({ module, wrapper }: Component): boolean {
  return module.controllers.has(wrapper.token);
}

/** By its own scope or a dependency's. */
export function isRequestScoped({ wrapper }: Component): boolean {
  return !wrapper.isDependencyTreeStatic();
}

/** A test double of another class still serves the handlers of the class that it stands in for. */
export function withDeclaringClass(component: Component): Component {
  const { token } = component.wrapper;
  const isDouble = typeof token === 'function' && decoratedMethods(component.type).length === 0;
  return isDouble ? { ...component, type: token as Type } : component;
}

export function singleton<T>(instance: T): McpScoped<T> {
  return { requestScoped: false, get: () => instance };
}

/** The class of an instance. It asks nothing of the instance itself, which may be a strict proxy. */
export function classOf(instance: unknown): Type | undefined {
  if (typeof instance !== 'object' || instance === null) return undefined;
  return (Object.getPrototypeOf(instance) as { constructor?: Type } | null)?.constructor;
}

/** Finds the app's providers and controllers, and gets at their instances. */
@Injectable()
export class Components {
  /** From now on a class may turn up that no boot error could have named: a factory's subclass. */
  serving = false;
  private found: Component[] | undefined;
  private scopedProviders: InstanceWrapper[] | undefined;

  constructor(
    @Inject(DiscoveryService) private readonly discovery: DiscoveryService,
    @Inject(ModulesContainer) private readonly modules: ModulesContainer,
  ) {}

  /** Each instance once, however many tokens it has. */
  all(): readonly Component[] {
    if (this.found) return this.found;
    const seen = new Set<unknown>();
    const wrappers = [...this.discovery.getProviders(), ...this.discovery.getControllers()];
    // The module that made an instance is its home, not one that passes it on through a factory.
    wrappers.sort((a, b) => Number(a.isNotMetatype) - Number(b.isNotMetatype));
    return (this.found = wrappers.flatMap((wrapper): Component[] => {
      const type = typeOf(wrapper);
      const identity: unknown = wrapper.instance ?? wrapper;
      if (!type || !wrapper.host || wrapper.isAlias || seen.has(identity)) return [];
      seen.add(identity);
      return [{ type, wrapper, module: wrapper.host }];
    }));
  }

  /** Those whose class has metadata under a key. */
  marked(key: symbol): Component[] {
    return this.all().filter(({ type }) => Reflect.hasMetadata(key, type));
  }

  /** The providers that have joined a point, in their order. */
  of<T>(point: ExtensionPoint<T>): { readonly instance: T; readonly component: Component }[] {
    const orderOf = ({ type }: Component): number => Reflect.getMetadata(point.key, type) as number;
    return this.marked(point.key)
      .sort((a, b) => orderOf(a) - orderOf(b))
      .map((component) => {
        const { type, wrapper } = component;
        if (!wrapper.isDependencyTreeStatic() || wrapper.isTransient) {
          throw new BootError(`${type.name}: it extends the MCP server, so it must be a singleton`);
        }
        const instance = wrapper.instance as T;
        if (!point.methods.some((method) => typeof instance[method] === 'function')) {
          throw new BootError(
            `${type.name}: its decorator needs a ${point.methods.join('() or ')}() method`,
          );
        }
        return { instance, component };
      });
  }

  /** How many modules are, or provide, this token. */
  count(token: InjectionToken): number {
    return [...this.modules.values()].filter(({ providers }) => providers.has(token)).length;
  }

  /** The module that provides an object. */
  moduleOf(instance: unknown): NestModule | undefined {
    return this.discovery.getProviders().find((wrapper) => wrapper.instance === instance)?.host;
  }

  /** The providers that are made for each request, by their own scope or a dependency's. */
  requestScoped(): readonly InstanceWrapper[] {
    return (this.scopedProviders ??= this.discovery
      .getProviders()
      .filter((wrapper) => !wrapper.isDependencyTreeStatic()));
  }

  instanceOf<T>({ wrapper }: Component): Promise<McpScoped<T>> {
    return this.scoped(wrapper);
  }

  async scoped<T>(wrapper: InstanceWrapper): Promise<McpScoped<T>> {
    const moduleRef = moduleRefOf(wrapper.host ?? this.rootModule());
    const { token } = wrapper;
    if (wrapper.isDependencyTreeStatic()) {
      const instance: unknown = wrapper.isTransient
        ? await moduleRef.resolve(token)
        : wrapper.instance;
      return singleton(instance as T);
    }
    const durable = wrapper.isDependencyTreeDurable();
    const scoped = this.requestScoped();
    return {
      requestScoped: true,
      get: (request) =>
        moduleRef.resolve<T>(token, enterRequestScope(request, moduleRef, durable, scoped)),
    };
  }

  /**
   * An instance of a class that a decorator or an option names. Nest registers such a class only
   * for some hosts, so one that it has not registered is made here rather than left out.
   *
   * @param ofClass Whether a class provider binds it. Early Nest passes over those with `useClass`.
   */
  async inject<T>(
    type: Type<T>,
    home?: NestModule,
    ofClass: boolean = false,
  ): Promise<McpScoped<T>> {
    const modules = [...this.modules.values()];
    const wrapper =
      home?.injectables.get(type) ??
      home?.providers.get(type) ??
      modules.map(({ providers }) => providers.get(type)).find(Boolean) ??
      (home ? undefined : modules.map(({ injectables }) => injectables.get(type)).find(Boolean));
    if (wrapper) return this.scoped(wrapper);
    const moduleRef = moduleRefOf(home ?? this.rootModule());
    const scoped = this.requestScoped();
    if (needsRequestScope(type, scoped)) {
      if (!this.serving && !ofClass) {
        throw new Error(`${type.name} is request-scoped. Add it to the providers of a module`);
      }
      return {
        requestScoped: true,
        get: (request) =>
          moduleRef.create(type, enterRequestScope(request, moduleRef, false, scoped)),
      };
    }
    try {
      return singleton(await moduleRef.create(type));
    } catch (cause) {
      throw new Error(
        `${type.name} cannot be resolved. Add it to the providers of a module that has its dependencies`,
        { cause },
      );
    }
  }

  private rootModule(): NestModule {
    // The first module is Nest's own, and the second is the one that the app was created from.
    return [...this.modules.values()][1] as NestModule;
  }
}

function moduleRefOf(module: NestModule): ModuleRef {
  return module.getProviderByKey<ModuleRef>(ModuleRef).instance;
}

function typeOf(wrapper: InstanceWrapper): Type | undefined {
  const actual = classOf(wrapper.instance);
  if (actual && actual !== Object) return actual;
  if (!wrapper.isNotMetatype) return wrapper.metatype as Type;
  // A plain object under a class's token is a stub for it, and a scoped factory has not run yet.
  const exists = actual !== undefined || wrapper.isTransient || !wrapper.isDependencyTreeStatic();
  return exists && typeof wrapper.token === 'function' ? (wrapper.token as Type) : undefined;
}
