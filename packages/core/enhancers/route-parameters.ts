import type { ExecutionContext, Type } from '@nestjs/common';
import type { McpPlatformRequest } from '../../protocol/index.js';
import {
  CUSTOM_ROUTE_ARGS_METADATA,
  ROUTE_ARGS_METADATA,
  RouteParamtypes,
} from '../nest-internals.js';

/** A parameter that one of Nest's decorators, or one made with `createParamDecorator`, supplies. */
export interface RouteParameter {
  readonly index: number;
  readonly data: unknown;
  readonly pipes: readonly unknown[];
  readonly schema?: unknown;
  /** Nest runs pipes on the app's own decorators, and not on the request or its headers. */
  readonly custom: boolean;
  readonly extract: (data: unknown, context: ExecutionContext) => unknown;
}

interface RouteArgument {
  readonly index: number;
  readonly data?: unknown;
  readonly pipes?: readonly unknown[];
  readonly schema?: unknown;
  readonly factory?: RouteParameter['extract'];
}

type Reader = (request: McpPlatformRequest, data: unknown) => unknown;

/** `@Body()`, `@Param()`, `@Query()` and `@Res()` have no meaning here, and so supply nothing. */
const BUILT_IN = new Map<number, Reader>([
  [RouteParamtypes.REQUEST, (request) => request],
  [RouteParamtypes.IP, (request) => request.ip],
  [RouteParamtypes.SESSION, (request) => request.session],
  [
    RouteParamtypes.HEADERS,
    ({ headers }, name) => (typeof name === 'string' ? headers[name.toLowerCase()] : headers),
  ],
]);

export function routeParametersOf(type: Type, methodName: string): RouteParameter[] {
  const metadata = Reflect.getMetadata(ROUTE_ARGS_METADATA, type, methodName) as
    Record<string, RouteArgument> | undefined;
  return Object.entries(metadata ?? {}).flatMap(([key, argument]): RouteParameter[] => {
    const { index, data, pipes = [], schema, factory } = argument;
    if (factory && key.includes(CUSTOM_ROUTE_ARGS_METADATA)) {
      return [{ index, data, pipes, schema, custom: true, extract: factory }];
    }
    const read = BUILT_IN.get(Number(key.split(':')[0]));
    if (!read) return [];
    const extract: RouteParameter['extract'] = (name, context) =>
      read(context.getArgByIndex(0), name);
    return [{ index, data, pipes: [], custom: false, extract }];
  });
}
