import { Logger } from '@nestjs/common';
import { Engine, McpStore, type Services } from '../../protocol/index.js';
import type { Components } from '../discovery/components.js';
import { ModuleRequirements } from '../discovery/module-requirements.js';
import type { Enhancers } from '../enhancers/enhancers.js';
import { NestGuards } from '../enhancers/nest-guards.js';
import { finishHandler, type FinishedHandler } from '../handlers/finish-handler.js';
import type { McpServedHandler } from '../handlers/served-handler.js';
import { Contributions, Registry } from '../handlers/registry.js';
import type { Workshop } from '../handlers/workshop.js';
import { extensionGate, guardGate, type Gate } from '../http/gates.js';
import { MCP_SETTINGS, type Settings } from '../module/settings.js';
import { checkResult } from '../seams/checks.js';
import { CONTRIBUTOR } from '../seams/contributor.js';
import { CUSTOMIZER } from '../seams/customizer.js';
import { HTTP_EXTENSION } from '../seams/http-extension.js';
import { REQUEST_INTERCEPTOR } from '../seams/request-interceptor.js';
import type { McpReplacements } from '../sharing/replacements.js';
import { SharedStore } from '../sharing/shared-backends.js';
import { BootError, withBootSource } from './boot-error.js';
import { reportBoot } from './boot-report.js';
import { createSchemaResolver } from './services.js';

/** What start-up produces, for a transport to serve. */
export interface Started {
  readonly engine: Engine;
  /** What every HTTP request must pass. */
  readonly gates: readonly Gate[];
  readonly describeHandlers: () => McpServedHandler[];
}

interface App {
  readonly settings: Settings;
  readonly components: Components;
  readonly enhancers: Enhancers;
  readonly replacements: McpReplacements;
  readonly services: Services;
}

/** Builds the engine from the app's providers. A mistake in them stops the boot. */
export async function assemble(app: App): Promise<Started> {
  const { settings, components, enhancers, services } = app;
  checkSetUp(app);
  const schemas = createSchemaResolver(settings, components);
  const nestGuards = new NestGuards(settings, enhancers);
  const requirements = new ModuleRequirements(components);
  const workshop = { settings, schemas, components, requirements, enhancers, nestGuards };

  const contributions = await gather(workshop);
  const finished = await customize(contributions, components);
  const handlers = finished.map(({ handler }) => handler);
  const endpointGuards = await withBootSource('endpointGuards', () => nestGuards.ofEndpoint());
  const gates = components
    .of(HTTP_EXTENSION)
    .filter(({ instance }) => 'gate' in instance)
    .map(({ instance, component }) => extensionGate(component.type.name, instance))
    .concat(endpointGuards.map(guardGate));
  const { name, version, title, instructions, pageSize } = settings;
  const engine = new Engine(
    {
      serverInfo: { name, version, title },
      instructions,
      pageSize,
      handlers,
      methods: contributions.methods,
      topics: [...contributions.topics.values()].map(({ topic }) => topic),
      capabilities: contributions.capabilities,
      interceptors: components.of(REQUEST_INTERCEPTOR).map(
        ({ instance, component }) =>
          (request, next) =>
            checkResult(component.type.name, instance.intercept(request, next)),
      ),
      gated: gates.length > 0,
    },
    services,
  );
  await services.relay.start();
  await reportBoot(new Logger('McpModule'), workshop, contributions.drafts, handlers, gates);
  return { engine, gates, describeHandlers: () => finished.map(({ describe }) => describe()) };
}

function checkSetUp({ settings, components, replacements }: App): void {
  if (components.count(MCP_SETTINGS) > 1) {
    throw new BootError('McpModule is imported more than once. Import it in the root module only.');
  }
  // The store is not used until a client needs it, but a mistake in providing it must show now.
  const store = replacements.find(McpStore, SharedStore);
  if (store?.spansProcesses && settings.secrets.length === 0) {
    throw new BootError(
      'McpModule: replicas that share a store need the same "secrets". Make one with: openssl rand -base64 32',
    );
  }
}

async function gather(workshop: Workshop): Promise<Contributions> {
  const contributions = new Contributions();
  for (const { instance, component } of workshop.components.of(CONTRIBUTOR)) {
    const registry = new Registry(component, contributions, workshop);
    await withBootSource(component.type.name, async () => instance.contribute(registry));
    registry.close();
  }
  return contributions;
}

async function customize(
  { drafts }: Contributions,
  components: Components,
): Promise<FinishedHandler[]> {
  const customizers = components.of(CUSTOMIZER);
  const handlers: FinishedHandler[] = [];
  for (const draft of drafts) {
    await withBootSource(draft.source, async () => {
      for (const { instance, component } of customizers) {
        draft.author = component.type.name;
        await instance.customize(draft);
      }
      handlers.push(await finishHandler(draft));
    });
  }
  return handlers;
}
