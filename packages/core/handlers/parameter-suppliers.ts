import {
  ValidationPipe,
  type ArgumentMetadata,
  type PipeTransform,
  type Type,
} from '@nestjs/common';
import {
  McpContext,
  McpElicitor,
  McpPromptContext,
  McpResourceContext,
  McpToolContext,
  type Call,
  type McpHandlerKind,
} from '../../protocol/index.js';
import type { ParameterDeclaration } from '../decorators/parameter.decorators.js';
import type { DecoratedMethod } from '../discovery/handler-scanner.js';
import type { Enhancer, Enhancers } from '../enhancers/enhancers.js';
import { enhancerArguments, executionContext } from '../enhancers/execution-context.js';
import { routeParametersOf, type RouteParameter } from '../enhancers/route-parameters.js';
import type { McpParameter } from '../seams/customizer.js';
import type { MethodSignature } from './method-signature.js';

export type Supplier = (call: Call) => unknown;

const CONTEXT_TYPES = new Map<unknown, readonly McpHandlerKind[] | 'any'>([
  [McpContext, 'any'],
  [McpElicitor, 'any'],
  [McpToolContext, ['tool']],
  [McpPromptContext, ['prompt']],
  [McpResourceContext, ['resource', 'resourceTemplate']],
]);

/** Works out, once, where each parameter of a method gets its value. */
export class ParameterSuppliers {
  constructor(
    private readonly kind: McpHandlerKind,
    private readonly host: DecoratedMethod,
    private readonly enhancers: Enhancers,
  ) {}

  /** @param resolvers What customizers have supplied, by index. */
  async all(
    signature: MethodSignature,
    resolvers: ReadonlyMap<number, Supplier>,
  ): Promise<Supplier[]> {
    const routed = routeParametersOf(this.host.component.type, this.host.methodName);
    // The arguments are validated and transformed by now, and a `@Transform` must not run twice.
    const local = (await this.localPipes()).filter((pipe) => !isValidationPipe(pipe.type));
    const suppliers: Supplier[] = [];
    for (const parameter of signature.parameters) {
      const { index } = parameter;
      const [declared, twice] = signature.declarations.filter((each) => each.index === index);
      const resolver = resolvers.get(index);
      const route = routed.find((each) => each.index === index);
      if (twice || (declared && resolver))
        throw new Error(`two things supply parameter ${index + 1}`);
      if (declared) {
        const bound = declared.role === 'argument' && declared.options.pipes;
        const own = bound
          ? await this.enhancers.resolve('pipe', bound, this.host.component.module)
          : [];
        suppliers.push(declaredSupplier(declared, parameter, [...local, ...own]));
      } else {
        suppliers.push(
          resolver ?? (route ? await this.routed(route, parameter) : this.context(parameter)),
        );
      }
    }
    return suppliers;
  }

  private async routed(route: RouteParameter, { type }: McpParameter): Promise<Supplier> {
    const { component, method } = this.host;
    const target = { type: component.type, method };
    const supply: Supplier = ({ context }) =>
      route.extract(route.data, executionContext(target, enhancerArguments(context)));
    if (!route.custom) return supply;
    const pipes = [
      ...(await this.enhancers.global('pipe')),
      ...(await this.localPipes()),
      ...(await this.enhancers.resolve('pipe', route.pipes, component.module)),
    ];
    const metadata = { type: 'custom', metatype: type, data: route.data, schema: route.schema };
    return withPipes(supply, pipes, metadata as ArgumentMetadata);
  }

  private context({ index, type }: McpParameter): Supplier {
    const kinds = CONTEXT_TYPES.get(type);
    if (!kinds) {
      throw new Error(
        `nothing supplies parameter ${index + 1}. Mark it with @McpArg(name), @McpArgs() or @McpCtx()`,
      );
    }
    if (kinds !== 'any' && !kinds.includes(this.kind)) {
      throw new Error(`a ${this.kind} has no ${(type as Type).name}. Use McpContext`);
    }
    return (call) => call.context;
  }

  private localPipes(): Promise<Enhancer<PipeTransform>[]> {
    return this.enhancers.local('pipe', this.host.component, this.host.method);
  }
}

function declaredSupplier(
  declared: ParameterDeclaration,
  { type }: McpParameter,
  pipes: readonly Enhancer<PipeTransform>[],
): Supplier {
  if (declared.role === 'context') return (call) => call.context;
  const metadata: ArgumentMetadata = { type: 'body', metatype: type as Type };
  if (declared.role === 'arguments') return withPipes((call) => call.arguments, pipes, metadata);
  const { name } = declared;
  const supply: Supplier = (call) => {
    const values = call.arguments as Record<string, unknown>;
    return Object.hasOwn(values, name) ? values[name] : undefined;
  };
  return withPipes(supply, pipes, { data: name, ...metadata });
}

function isValidationPipe(type: Type | undefined): boolean {
  return type === ValidationPipe || type?.prototype instanceof ValidationPipe;
}

function withPipes(
  supply: Supplier,
  pipes: readonly Enhancer<PipeTransform>[],
  metadata: ArgumentMetadata,
): Supplier {
  if (pipes.length === 0) return supply;
  return async (call) => {
    let value = await supply(call);
    for (const pipe of pipes) {
      value = await (await pipe.get(call.context.request)).transform(value, metadata);
    }
    return value;
  };
}
