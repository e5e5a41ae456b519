import type { Type } from '@nestjs/common';
import {
  checkOptionNames,
  HEADER_KEYWORD,
  UriTemplate,
  type McpDeclaredType,
  type McpSchema,
  type NamedArgument,
  type SchemaResolver,
} from '../../protocol/index.js';
import { ownValues, prototypesOf } from '../decorators/metadata.js';
import {
  PARAMETER,
  type McpArgOptions,
  type ParameterDeclaration,
} from '../decorators/parameter.decorators.js';
import { classOf } from '../discovery/components.js';
import type { DecoratedMethod } from '../discovery/handler-scanner.js';
import type { McpParameter } from '../seams/customizer.js';
import { explain } from './schema-errors.js';

const PARAMETER_TYPES = 'design:paramtypes';
const ARG_OPTIONS: (keyof McpArgOptions)[] = [
  'description',
  'type',
  'optional',
  'default',
  'enum',
  'complete',
  'header',
  'pipes',
];

/** A method's parameters, and what its MCP decorators say of them. */
export interface MethodSignature {
  /** The prototype on which the parameters were declared. */
  readonly target: object;
  readonly methodName: string;
  readonly parameters: readonly McpParameter[];
  readonly declarations: readonly ParameterDeclaration[];
}

export function readSignature({ component, methodName, method }: DecoratedMethod): MethodSignature {
  // An override with no decorator at all keeps the parameters of its base.
  const target =
    prototypesOf(component.type).find(
      (prototype) =>
        Reflect.hasOwnMetadata(PARAMETER_TYPES, prototype, methodName) ||
        Reflect.hasOwnMetadata(PARAMETER, prototype, methodName),
    ) ?? (component.type.prototype as object);
  const types = ownValues<unknown>(PARAMETER_TYPES, target, methodName);
  const declarations = ownValues<ParameterDeclaration>(PARAMETER, target, methodName).toSorted(
    (a, b) => a.index - b.index,
  );
  const length = Math.max(types.length, method.length, (declarations.at(-1)?.index ?? -1) + 1);
  const parameters = Array.from({ length }, (_unused, index) => ({ index, type: types[index] }));
  return { target, methodName, parameters, declarations };
}

/** The schema of all arguments together. */
export function inputSchemaOf(
  signature: MethodSignature,
  uriTemplate: string | undefined,
  schemas: SchemaResolver,
): McpSchema {
  const { target, methodName, parameters, declarations } = signature;
  const named = declarations.filter((each) => each.role === 'argument');
  const [whole, second] = declarations.filter((each) => each.role === 'arguments');
  if (second || (whole && named.length > 0)) {
    throw new Error('@McpArgs takes all arguments, so it cannot stand beside @McpArg or itself');
  }
  const reflected = (index: number): McpDeclaredType | undefined =>
    parameters[index]?.type as McpDeclaredType | undefined;

  if (whole) {
    const { index, schema = reflected(index) } = whole;
    const parameter = { target, methodName, index };
    return explain('@McpArgs', () => schemas.resolve({ type: schema, usage: 'input', parameter }));
  }

  const variables = uriTemplate === undefined ? [] : new UriTemplate(uriTemplate).variables;
  const toArgument = ({ index, name, options }: (typeof named)[number]): NamedArgument => {
    if (!name || typeof name !== 'string')
      throw new Error('@McpArg needs a name. To take all arguments, use @McpArgs()');
    checkOptionNames(options, ARG_OPTIONS);
    const variable = variables.find((each) => each.name === name);
    if (uriTemplate !== undefined && !variable) {
      throw new Error(`"${uriTemplate}" has no such variable`);
    }
    const type = options.type ?? orTypeOfDefault(reflected(index), options.default);
    const parameter = { target, methodName, index, name };
    const schema = schemas.resolve({ type, usage: 'input', enum: options.enum, parameter });
    return {
      name,
      schema,
      description: options.description ?? undefined,
      optional: options.optional ?? schema.optional ?? variable?.optional,
      default: options.default,
      keywords: options.header === undefined ? undefined : { [HEADER_KEYWORD]: options.header },
    };
  };
  return schemas.namedArguments(
    named.map((each) => explain(`the argument "${each.name}"`, () => toArgument(each))),
  );
}

/** TypeScript reflects `limit = 10` as `Object`, but a declared default tells the type. */
function orTypeOfDefault(
  reflected: McpDeclaredType | undefined,
  fallback: unknown,
): McpDeclaredType | undefined {
  const unknowable = reflected === undefined || (reflected as unknown) === Object;
  const primitive = ['string', 'number', 'boolean'].includes(typeof fallback);
  return unknowable && primitive ? (classOf(Object(fallback)) as Type) : reflected;
}
