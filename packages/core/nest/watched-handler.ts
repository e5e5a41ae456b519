import type { Type } from '@nestjs/common';
import type { CallContext } from '../../protocol/index.js';
import type { WantedVersion } from './app-route.js';
import type { EnhancerTarget } from './execution-context.js';
import type { Part } from './route-input.js';

/** All that a Nest guard can learn of a handler, besides its `McpContext`. */
export interface Guarded extends EnhancerTarget {
  hasArgument(part: Part, key: unknown): boolean;
  /** Of a route's tool. */
  readonly route?: {
    readonly httpMethod: string;
    readonly pattern: string;
    readonly version: WantedVersion | undefined;
  };
}

/** One thing that a guard has read. It gives a value that is the same where the guard would see no difference. */
export type Read = (handler: Guarded, context: CallContext) => unknown;

type Holder = 'type' | 'method';

/** One call of `getClass()` or `getHandler()`. */
interface Taken {
  readonly holder: Holder;
  /** Whether the guard has read it, or had no need to. Otherwise it must have compared it. */
  explained: boolean;
  /** The other of the two, if it was taken straight after, as in `[getHandler(), getClass()]`. */
  fallback?: Taken;
}

/** A proxy for a class or a method. */
interface Stub {
  readonly watch: WatchedHandler;
  readonly taken: Taken;
  /** Whether it stands for the class's parents, which `Reflect.getMetadata` asks next. */
  readonly inherited: boolean;
}

const STUBS = new WeakMap<object, Stub>();
const OTHER_TRAPS = [
  'apply',
  'construct',
  'defineProperty',
  'getOwnPropertyDescriptor',
  'has',
  'ownKeys',
  'set',
] as const;

/** Stands in for a handler during one run of a guard, and notes what the guard reads of it. */
export class WatchedHandler implements Guarded {
  readonly reads: Read[] = [];
  readonly route: Guarded['route'];
  private readonly taken: Taken[] = [];
  private misses = 0;

  constructor(
    private readonly real: Guarded,
    context: CallContext,
  ) {
    const note = <T>(read: Read, value: T): T => (this.reads.push(read), value);
    const { route } = real;
    this.route = route && {
      get httpMethod() {
        return note((each) => each.route?.httpMethod, route.httpMethod);
      },
      get pattern() {
        return note((each) => each.route?.pattern, route.pattern);
      },
      get version() {
        return note((each) => each.route?.version?.value, route.version);
      },
    };
    for (const key of ['kind', 'handlerName', 'uri'] as const) {
      const value = context[key];
      Object.defineProperty(context, key, { get: () => note((_each, other) => other[key], value) });
    }
  }

  get type(): Type {
    return this.stubOf('type') as Type;
  }

  get method(): Guarded['method'] {
    return this.stubOf('method') as Guarded['method'];
  }

  /**
   * Whether `reads` is all that the guard went by. One that took a stub and read nothing of it has
   * compared it, unless it had found its metadata on the one before, as `getAllAndOverride` does.
   */
  get isComplete(): boolean {
    return this.misses === 0 && this.taken.every(({ explained }) => explained);
  }

  /** Rises whenever anything is asked of the handler. */
  get uses(): number {
    return this.reads.length + this.taken.length + this.misses;
  }

  hasArgument(part: Part, key: unknown): boolean {
    this.reads.push((each) => each.hasArgument(part, key));
    return this.real.hasArgument(part, key);
  }

  /** For the provider of metadata below. */
  hasMetadata({ taken, inherited }: Stub, key: unknown): boolean {
    const has = inherited ? Reflect.hasMetadata : Reflect.hasOwnMetadata;
    taken.explained = true;
    this.reads.push(readOf(taken.holder, (target) => has(key, target)));
    return has(key, this.real[taken.holder]);
  }

  metadataOf({ taken, inherited }: Stub, key: unknown): unknown {
    const get = inherited ? Reflect.getMetadata : Reflect.getOwnMetadata;
    taken.explained = true;
    this.reads.push(readOf(taken.holder, (target) => comparable(get(key, target))));
    const value: unknown = get(key, this.real[taken.holder]);
    if (value !== undefined && taken.fallback) taken.fallback.explained = true;
    return value;
  }

  missed(): void {
    this.misses++;
  }

  private stubOf(holder: Holder): object {
    const taken: Taken = { holder, explained: false };
    const last = this.taken.at(-1);
    if (last && !last.explained && last.holder !== holder) last.fallback = taken;
    this.taken.push(taken);
    const parents = this.proxy({ watch: this, taken, inherited: true }, {}, Function.prototype);
    return this.proxy({ watch: this, taken, inherited: false }, () => undefined, parents);
  }

  private proxy(stub: Stub, target: object, parent: object): object {
    const { taken } = stub;
    const real = this.real[taken.holder];
    const traps: ProxyHandler<object> = {
      getPrototypeOf: () => parent,
      get: (_target, key): unknown => {
        if (key !== 'name' || stub.inherited) return (this.missed(), Reflect.get(real, key));
        taken.explained = true;
        this.reads.push((each) => each[taken.holder].name);
        return real.name;
      },
    };
    for (const trap of OTHER_TRAPS) {
      traps[trap] = (...args: unknown[]): never => (
        this.missed(),
        Reflect.apply(Reflect[trap], Reflect, args) as never
      );
    }
    const proxy = new Proxy(target, traps);
    STUBS.set(proxy, stub);
    if (!watchMetadata(proxy)) this.missed();
    return proxy;
  }
}

/** A class's handlers follow each other in a list, so its metadata is looked up once for them. */
function readOf(holder: Holder, lookUp: (target: object) => unknown): Read {
  let last: object | undefined;
  let value: unknown;
  return (handler) => {
    const target = handler[holder];
    if (target !== last) [last, value] = [target, lookUp(target)];
    return value;
  };
}

/** Each `@Roles('admin')` has an array of its own. */
function comparable(value: unknown): unknown {
  const isFlat =
    Array.isArray(value) &&
    value.every((each) => typeof each === 'string' || Number.isSafeInteger(each));
  return isFlat || typeof value === 'string' ? JSON.stringify(value) : value;
}

interface MetadataRegistry {
  registerProvider(provider: object): void;
  setProvider(target: object, property: undefined, provider: object): boolean;
}

const stubFor = (target: object): Stub => STUBS.get(target) as Stub;
const missed = (target: object): void => STUBS.get(target)?.watch.missed();

/** Answers for stubs alone, and has no state but theirs. */
const PROVIDER = {
  // It is asked only about a property of a stub, or about another object.
  isProviderFor: (target: object, property: unknown) => (
    property !== undefined && missed(target),
    false
  ),
  OrdinaryHasOwnMetadata: (key: unknown, target: object) =>
    stubFor(target).watch.hasMetadata(stubFor(target), key),
  OrdinaryGetOwnMetadata: (key: unknown, target: object) =>
    stubFor(target).watch.metadataOf(stubFor(target), key),
  OrdinaryOwnMetadataKeys: (target: object) => (missed(target), []),
  OrdinaryDefineOwnMetadata: (_key: unknown, _value: unknown, target: object) => missed(target),
  OrdinaryDeleteMetadata: (_key: unknown, target: object) => (missed(target), false),
};

/** reflect-metadata keeps its values by identity, so a proxy hears of a read only through its registry, which 0.1 lacks. */
function watchMetadata(stub: object): boolean {
  const registry = Reflect.get(Reflect, Symbol.for('@reflect-metadata:registry')) as
    MetadataRegistry | undefined;
  registry?.registerProvider(PROVIDER);
  return registry?.setProvider(stub, undefined, PROVIDER) ?? false;
}
