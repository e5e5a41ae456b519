import { Inject, Injectable, RequestMethod, type Type } from '@nestjs/common';
import { HttpAdapterHost, ModulesContainer, type AbstractHttpAdapter } from '@nestjs/core';
import type { ServerSettings } from '../options/server-settings.js';
import { MCP_SETTINGS } from '../options/settings.js';
import { AppRoutes, joinPath, type Route } from './routes.js';

type Target = string | Type | { readonly path: string; readonly method: RequestMethod };
type Callable = (...values: unknown[]) => unknown;

const ANONYMOUS = 'an anonymous function';

/** What one `consumer.apply()` or `app.use(path)` has bound. */
interface Binding {
  readonly names: readonly string[];
  readonly routes: Target[];
  readonly excluded: Target[];
  /** The paths of `app.use()` include the global prefix. */
  readonly absolute: boolean;
  /** Whether a bare path covers what is below it too. */
  readonly nested: boolean;
}

/** Notes what middleware the app binds to which paths, which Nest keeps to itself. */
@Injectable()
export class BoundMiddleware {
  /** False where Nest has bound none yet, as in an app with no HTTP server. */
  known = false;
  private readonly bindings: Binding[] = [];

  constructor(
    @Inject(AppRoutes) private readonly routes: AppRoutes,
    @Inject(ModulesContainer) private readonly modules: ModulesContainer,
    @Inject(HttpAdapterHost) adapterHost: HttpAdapterHost,
  ) {
    // A testing module gets its adapter only when an app is made of it.
    if (adapterHost.httpAdapter) this.watch(adapterHost.httpAdapter);
    else adapterHost.init$.subscribe(() => this.watch(adapterHost.httpAdapter));
  }

  /** Whether a module of the app's could bind some. */
  get mayExist(): boolean {
    return [...this.modules.values()].some(
      ({ instance, providers }) => 'configure' in Object(instance) && !providers.has(MCP_SETTINGS),
    );
  }

  /** The names of what runs for a controller, or for this route of it, and not for the endpoint. */
  missingAtEndpoint(server: ServerSettings, controller: Type, route: Route | undefined): string[] {
    const { prefix } = this.routes;
    const bound = this.bindings.filter((binding) => {
      if (!route) return binding.routes.includes(controller);
      return route.paths.some((path) =>
        covers(binding, route.method, binding.absolute ? joinPath(prefix, path) : path, controller),
      );
    });
    const missing = bound.filter(
      (binding) => !covers(binding, RequestMethod.POST, this.pathOf(server, binding)),
    );
    return [...new Set(missing.flatMap(({ names }) => names))];
  }

  /** The names of what runs for an endpoint with `suffix` added to its path, and not with `other`. */
  onlyBelowEndpoint(server: ServerSettings, suffix: string, other: string): string[] {
    const differing = this.bindings.filter((binding) => {
      const path = this.pathOf(server, binding);
      return [RequestMethod.POST, RequestMethod.GET].some(
        (method) =>
          covers(binding, method, joinPath(path, suffix)) &&
          !covers(binding, method, joinPath(path, other)),
      );
    });
    return differing.flatMap(({ names }) => names);
  }

  /** The names of what runs for one server's endpoint, and not for the other's. */
  onlyAtEndpoint(server: ServerSettings, other: ServerSettings): string[] {
    const boundTo = (each: ServerSettings): Binding[] =>
      this.bindings.filter((binding) =>
        covers(binding, RequestMethod.POST, this.pathOf(each, binding)),
      );
    const atOther = boundTo(other);
    // The same middleware may be bound to each in a call of its own.
    const shared = atOther.flatMap(({ names }) => names).filter((name) => name !== ANONYMOUS);
    const names = boundTo(server).flatMap((each) => (atOther.includes(each) ? [] : each.names));
    return [...new Set(names)].filter((name) => !shared.includes(name));
  }

  private pathOf(server: ServerSettings, { absolute }: Binding): string {
    return absolute ? this.routes.endpointPath(server) : joinPath(server.path);
  }

  private watch(adapter: AbstractHttpAdapter | undefined): void {
    if (!adapter) return;
    afterEachCall(adapter, 'use', ([paths, ...middleware]) => {
      const routes = [paths].flat().filter((path) => typeof path === 'string');
      // A version in the URL is no part of a controller's path.
      const unversioned = routes.map((path) => path.replace(/\/v\d[^/]*/, ''));
      const names = namesOf(middleware);
      this.bindings.push({
        names,
        routes: [...routes, ...unversioned],
        excluded: [],
        absolute: true,
        nested: true,
      });
    });
    // The last that Nest does before it calls the `configure()` of each module.
    afterEachCall(adapter, 'init', () => {
      if (this.known) return;
      this.known = true;
      const nested = adapter.getType() !== 'fastify';
      for (const { instance } of this.modules.values()) this.watchModule(instance, nested);
    });
  }

  private watchModule(module: object | undefined, nested: boolean): void {
    if (!module || !('configure' in module)) return;
    const configure = module.configure as Callable;
    module.configure = (consumer: object): unknown => {
      afterEachCall(consumer, 'apply', (middleware, proxy) => {
        const names = namesOf(middleware);
        const binding: Binding = { names, routes: [], excluded: [], absolute: false, nested };
        this.bindings.push(binding);
        const noteIn = (list: unknown[]) => (targets: unknown[]) => void list.push(...targets);
        afterEachCall(proxy as object, 'exclude', noteIn(binding.excluded));
        afterEachCall(proxy as object, 'forRoutes', noteIn(binding.routes));
      });
      return configure.call(module, consumer);
    };
  }
}

function afterEachCall(
  target: object,
  method: string,
  listener: (values: unknown[], result: unknown) => void,
): void {
  const original = Reflect.get(target, method) as Callable;
  Reflect.set(target, method, function (this: unknown, ...values: unknown[]): unknown {
    const result = original.apply(this, values);
    listener(values, result);
    return result;
  });
}

function namesOf(middleware: readonly unknown[]): string[] {
  const functions = middleware.flat().filter((each) => typeof each === 'function');
  return functions.map(({ name }) => name || ANONYMOUS);
}

function covers(binding: Binding, method: RequestMethod, path: string, controller?: Type): boolean {
  const fits = (target: Target, bound: boolean): boolean => {
    if (typeof target === 'function') return target === controller;
    if (typeof target === 'string')
      return matches(bound && binding.nested ? `${target}{/*}` : target, path, bound);
    return [method, RequestMethod.ALL].includes(target.method) && matches(target.path, path, bound);
  };
  return (
    binding.routes.some((target) => fits(target, true)) &&
    !binding.excluded.some((target) => fits(target, false))
  );
}

/** @param partly Whether it is enough that the pattern takes some of the URLs of `path`. */
function matches(pattern: string, path: string, partly: boolean): boolean {
  const segmentsOf = (text: string): string[] => text.toLowerCase().split(/[/{}]/).filter(Boolean);
  const given = segmentsOf(path);
  const wanted = segmentsOf(pattern);
  for (const [index, segment] of wanted.entries()) {
    const own = given[index];
    // Below a path, a wildcard takes nothing only where its slash is optional too.
    if (segment.includes('*'))
      return own !== undefined || index === 0 || /^[^*]*\{\/\*/.test(pattern);
    if (own === undefined) return false;
    if (own !== segment && !segment.startsWith(':') && !(partly && own.startsWith(':')))
      return false;
  }
  return wanted.length === given.length;
}
