import { buffer } from 'node:stream/consumers';
import { StreamableFile } from '@nestjs/common';
import {
  buildHandler,
  completeFrom,
  enumValuesOf,
  propertiesOf,
  TypedBytes,
  type Completer,
  type Handler,
  type McpSchema,
} from '../../protocol/index.js';
import type { HandlerDraft } from './handler-draft.js';
import { describeServed, type McpServedHandler } from './served-handler.js';

/** The record that the engine serves, and a way to describe it to other modules. */
export interface FinishedHandler {
  readonly handler: Handler;
  readonly describe: () => McpServedHandler;
}

/** Joins a customized draft, its code and the app's Nest enhancers into one record. */
export async function finishHandler(draft: HandlerDraft): Promise<FinishedHandler> {
  const added = draft.close();
  const { kind, key, name, source, descriptor, options, implementation } = draft;
  const { settings, schemas, nestGuards } = draft.workshop;
  const { input } = implementation;
  const nest = await nestGuards.ofHandler(implementation.component, implementation.method);
  const { invoke, completers, nestInterceptors } = await implementation.bind(added.resolvers);
  if (kind === 'tool' && completers.size > 0) {
    throw new Error(
      '"complete" is for prompts and resource templates. Clients do not complete tools',
    );
  }
  // Even under `strictArguments`, prompts and templates have only strings to send.
  const mending = settings.strictArguments ? kind !== 'tool' && 'strings' : 'full';

  const handler = buildHandler({
    kind,
    key,
    name,
    source,
    descriptor,
    interceptors: added.interceptors,
    methodName: implementation.methodName ?? name,
    input: mending ? schemas.mending(input, mending) : input,
    checkedOutput: settings.validateOutput ? draft.output : undefined,
    guards: [...nest.guards, ...added.guards],
    callGuards: nest.callGuards,
    completers: kind === 'tool' ? undefined : new Map([...enumCompleters(input), ...completers]),
    content: options.content,
    timeoutMs: options.timeoutMs,
    ttlMs: options.ttlMs,
    cacheScope: options.cacheScope,
    invoke: (call) => invoke(call).then(readFile),
  });
  return { handler, describe: () => describeServed(draft, handler, added, nestInterceptors) };
}

function enumCompleters({ jsonSchema }: McpSchema): [string, Completer][] {
  return propertiesOf(jsonSchema).map(([name, schema]) => [
    name,
    completeFrom(enumValuesOf(schema)),
  ]);
}

function readFile(value: unknown): unknown {
  if (!(value instanceof StreamableFile)) return value;
  return buffer(value.getStream()).then((bytes) => new TypedBytes(bytes, value.getHeaders().type));
}
