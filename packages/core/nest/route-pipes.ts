import { ValidationPipe, type ArgumentMetadata, type PipeTransform } from '@nestjs/common';
import { exceedsKeyPairs, getOwn, redactValues } from '../../json-schema/index.js';
import {
  ForbiddenArgumentError,
  McpForbiddenError,
  McpToolError,
  McpValidationError,
  type CallContext,
} from '../../protocol/index.js';
import type { Enhancer } from './enhancers.js';
import { isClientError } from './http-exceptions.js';
import type { ArgumentState } from './shared-method.js';
import { applyChanges, isRecord, keepOnly, snapshot } from './value-changes.js';

/** A pipe may have a message for each key that the caller sent. */
const MAX_MESSAGE_LENGTH = 16_000;

/**
 * class-transformer compares each key of an object with the others. On a route the body parser's
 * limit bounds that, and the 100 kB of Express hold about this many keys.
 */
const MAX_KEYS = 10_000;
const TOO_MANY_KEYS = `has too many keys: one object may have ${MAX_KEYS}, and several must have fewer each`;

/** What `ValidationPipe` keeps of its options, in Nest 11 and 12. */
interface ValidationPipeFields {
  readonly isTransformEnabled: boolean;
  readonly validatorOptions: object;
}

/** The pipes of one parameter of a route. */
export interface RoutePipes {
  readonly pipes: readonly Enhancer<PipeTransform>[];
  readonly metadata: ArgumentMetadata;
  /** The argument's name, for a refusal to begin with. */
  readonly name: string | undefined;
}

/** Runs the route's own pipes. What they leave alone, the method gets as the schema parsed it. */
export async function runRoutePipes(
  { pipes, metadata, name }: RoutePipes,
  state: ArgumentState,
  context: CallContext,
): Promise<unknown> {
  if (pipes.length > 0 && exceedsKeyPairs(state.sent, MAX_KEYS)) {
    const path = name === undefined ? [] : [name];
    throw new McpValidationError([{ path, message: TOO_MANY_KEYS }]);
  }
  const instances: PipeTransform[] = [];
  for (const pipe of pipes) instances.push(await pipe.get(context.request));
  const run = async (pipe: PipeTransform, value: unknown): Promise<unknown> => {
    try {
      return (await pipe.transform(value, metadata)) as unknown;
    } catch (error) {
      context.incoming.recorder?.thrownBy({ name: pipe.constructor.name, isPipe: true });
      const validates = pipe instanceof ValidationPipe || 'schema' in metadata;
      throw refusalFor(error, { name, rejected: validates ? [value] : [] }, context);
    }
  };

  // The method gets no undeclared key and nothing transformed twice, but the route may refuse either.
  const withUndeclared = instances.length > 0 ? state.withUndeclared?.() : undefined;
  if (withUndeclared !== undefined || judgesRepeatedTransforms(instances)) {
    let trial = withUndeclared ?? snapshot(state.value);
    for (const pipe of instances) trial = await run(pipe, trial);
  }

  let { value, original, parsed } = state;
  let transformed = false;
  for (const pipe of instances) {
    if (!(pipe instanceof ValidationPipe) || typeof value !== 'object' || value === null) {
      value = await run(pipe, value);
      continue;
    }
    let judge = transforming(pipe);
    const instance = await run(judge, value).catch((error: unknown) => {
      // The copy of a subclass cannot read that class's #private fields.
      if (judge === pipe || (error as Error | undefined)?.name !== 'TypeError') throw error;
      context.incoming.recorder?.thrownBy(undefined);
      return run((judge = pipe), value);
    });
    if (instance === value) continue;
    if (transformed || !fieldsOf(judge).isTransformEnabled) {
      // A `@Transform` has now run twice, so only the verdict and what was stripped count.
      keepOnly(instance, value);
    } else if (passesValueOn(pipe)) {
      [original, parsed] = [snapshot(value), instance];
    } else {
      [value, transformed] = [instance, true];
    }
  }
  const result = transformed ? value : applyChanges(original, value, parsed);
  if (transformed || parsed !== state.parsed) keepFalse(state, result);
  return result;
}

/** Implicit conversion reads the text "false" as true. A model that has sent `false` meant it. */
function keepFalse({ value, parsed }: ArgumentState, instance: unknown): void {
  if (!isRecord(instance)) return;
  for (const key of Object.keys(instance)) {
    const inverted = instance[key] === true && getOwn(parsed, key) === false;
    if (inverted && getOwn(value, key) === 'false') instance[key] = false;
  }
}

function fieldsOf(pipe: ValidationPipe): ValidationPipeFields {
  return pipe as unknown as ValidationPipeFields;
}

/** The same pipe, but one that gives the instance which it has validated. */
function transforming(pipe: ValidationPipe): ValidationPipe {
  if (fieldsOf(pipe).isTransformEnabled) return pipe;
  return Object.create(pipe, { isTransformEnabled: { value: true } }) as ValidationPipe;
}

/** With no `transform` and no option for the validator, the next pipe gets the value as it came. */
function passesValueOn(pipe: ValidationPipe): boolean {
  const { isTransformEnabled, validatorOptions } = fieldsOf(pipe);
  return !isTransformEnabled && Object.keys(validatorOptions).length <= 1;
}

/** Whether, on the route, one `ValidationPipe` gets a value that others have transformed twice. */
function judgesRepeatedTransforms(pipes: readonly PipeTransform[]): boolean {
  const [first, second, third] = pipes.filter((pipe) => pipe instanceof ValidationPipe);
  if (!first || !second) return false;
  // Going back to a plain object runs each `@Transform` again.
  return third !== undefined || (transforming(first) !== first && !passesValueOn(first));
}

/** A pipe's words are about one value, which a model can change if it is told which. */
function refusalFor(
  error: unknown,
  { name, rejected }: { name: string | undefined; rejected: readonly unknown[] },
  { incoming, handler }: CallContext,
): unknown {
  if (!isClientError(error)) return error;
  const known = incoming.services.errors.classify(error, handler.source);
  if (known instanceof McpForbiddenError) {
    return known.denial.details?.unauthenticated ? known : new ForbiddenArgumentError(known.denial);
  }
  // "Not found" keeps its class, and what `mapError` has made keeps its words.
  if (known.constructor !== McpToolError || known.cause !== error) return known;
  const { message } = known;
  const cut =
    message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH)}…` : message;
  const text = redactValues(cut, rejected);
  return new McpToolError(name === undefined ? text : `${name}: ${text}`, { cause: error });
}
