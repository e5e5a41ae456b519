import type { Logger } from '@nestjs/common';
import { nameOfGuard, type Handler, type McpHandlerKind } from '../../protocol/index.js';
import { classOf } from '../discovery/components.js';
import { isMeantBy } from '../enhancers/enhancers.js';
import type { Workshop } from '../handlers/workshop.js';
import type { McpDeclaredHandler } from '../seams/customizer.js';

const NOUNS: Record<McpHandlerKind, string> = {
  tool: 'tool',
  prompt: 'prompt',
  resource: 'resource',
  resourceTemplate: 'resource template',
};
const NAMES_SHOWN = 10;

/** Logs what is served and what protects it, so that an open handler is not a surprise. */
export async function reportBoot(
  logger: Logger,
  workshop: Workshop,
  declared: readonly McpDeclaredHandler[],
  handlers: readonly Handler[],
  endpointProtection: readonly { name: string }[],
): Promise<void> {
  const counts = Object.entries(NOUNS).map(([kind, noun]) => {
    const count = handlers.filter((handler) => handler.kind === kind).length;
    return `${count} ${noun}${count === 1 ? '' : 's'}`;
  });
  logger.log(`Serving ${counts.join(', ')}`);
  reportProtection(logger, handlers, endpointProtection);
  reportControllers(logger, workshop, declared);
  await reportIdleOptions(logger, workshop);
}

function reportProtection(
  logger: Logger,
  handlers: readonly Handler[],
  endpointProtection: readonly { name: string }[],
): void {
  const gates = endpointProtection.map(({ name }) => name).join(', ');
  if (gates) logger.log(`Every HTTP request passes ${gates}`);

  const groups = new Map<string, string[]>();
  for (const { guards, callGuards, name } of handlers) {
    const onCalls = callGuards.map((guard) => `${nameOfGuard(guard)} (calls only)`);
    const protection = [...guards.map(nameOfGuard), ...onCalls].join(', ');
    const names = groups.get(protection) ?? [];
    names.push(name);
    groups.set(protection, names);
  }
  for (const [protection, names] of groups) {
    if (protection) logger.log(`Guarded by ${protection}: ${abridge(names)}`);
    else if (!gates) logger.log(`No guard protects ${abridge(names)}`);
  }
}

function reportControllers(
  logger: Logger,
  { components }: Workshop,
  declared: readonly McpDeclaredHandler[],
): void {
  const providers = new Set(declared.map(({ provider }) => provider));
  const controllers = components
    .all()
    .filter(({ type, module }) => providers.has(type) && module.controllers.has(type))
    .map(({ type }) => type.name);
  if (controllers.length > 0) {
    logger.log(
      `Middleware bound to the routes of ${abridge(controllers)} does not run for their MCP handlers`,
    );
  }
}

async function reportIdleOptions(
  logger: Logger,
  { settings, enhancers, nestGuards }: Workshop,
): Promise<void> {
  for (const entry of nestGuards.unboundCallGuards()) {
    logger.warn(
      `${nameOf(entry)} is in "callGuards" but never runs: bind it globally or with @UseGuards`,
    );
  }
  const global = [
    ...(await enhancers.allGlobal('guard')),
    ...(await enhancers.allGlobal('interceptor')),
    ...(await enhancers.allGlobal('pipe')),
  ];
  for (const entry of settings.skipGlobal) {
    if (global.some((enhancer) => isMeantBy(enhancer, entry))) continue;
    logger.warn(`${nameOf(entry)} is in "skipGlobal" but is no global guard, interceptor or pipe`);
  }
}

function nameOf(entry: unknown): string {
  return (typeof entry === 'function' ? entry : classOf(entry))?.name ?? 'An object';
}

function abridge(names: readonly string[]): string {
  const shown = names.slice(0, NAMES_SHOWN).join(', ');
  return names.length > NAMES_SHOWN ? `${shown} and ${names.length - NAMES_SHOWN} more` : shown;
}
