import {
  Inject,
  Injectable,
  Logger,
  type OnApplicationShutdown,
  type OnModuleInit,
} from '@nestjs/common';
import {
  Engine,
  ErrorPolicy,
  FormSchemas,
  McpBus,
  McpStore,
  Relay,
  SchemaResolver,
  Sealer,
  type Services,
} from '../../protocol/index.js';
import { Components } from '../discovery/components.js';
import { ModuleRequirements } from '../discovery/module-requirements.js';
import { Enhancers } from '../enhancers/enhancers.js';
import { translateHttpException } from '../enhancers/http-exceptions.js';
import { NestGuards } from '../enhancers/nest-guards.js';
import type { BuiltHandler } from '../handlers/handler-draft.js';
import type { McpServedHandler } from '../handlers/served-handler.js';
import type { Workshop } from '../handlers/method-implementation.js';
import { Contributions, Registry } from '../handlers/registry.js';
import { extensionGate, guardGate, type Gate } from '../http/gates.js';
import { MCP_SETTINGS, type Settings } from '../module/settings.js';
import { checkResult } from '../seams/checks.js';
import { CONTRIBUTOR } from '../seams/contributor.js';
import { CUSTOMIZER } from '../seams/customizer.js';
import { HTTP_EXTENSION } from '../seams/http-extension.js';
import { REQUEST_INTERCEPTOR } from '../seams/request-interceptor.js';
import { SCHEMA_SOURCE } from '../seams/schema-source.js';
import { McpReplacements } from '../sharing/replacements.js';
import { BootError, withSource } from './boot-error.js';
import { reportBoot } from './boot-report.js';

/** What start-up produces, for a transport to serve. */
export interface Started {
  readonly engine: Engine;
  /** What every HTTP request must pass. */
  readonly gates: readonly Gate[];
  readonly describeHandlers: () => McpServedHandler[];
}

/** Builds the engine from the app's providers, once. */
@Injectable()
export class McpServer implements OnModuleInit, OnApplicationShutdown {
  readonly services: Services;
  private readonly logger = new Logger('McpModule');
  private started: Promise<Started> | undefined;
  private drained: Promise<void> | undefined;
  private readonly closeListeners: (() => void)[] = [];

  constructor(
    @Inject(MCP_SETTINGS) private readonly settings: Settings,
    @Inject(Components) private readonly components: Components,
    @Inject(Enhancers) private readonly enhancers: Enhancers,
    @Inject(McpReplacements) private readonly replacements: McpReplacements,
    @Inject(McpStore) store: McpStore,
    @Inject(McpBus) bus: McpBus,
  ) {
    const { limits, secrets, denials, principal, mapError } = settings;
    const errors = new ErrorPolicy(this.logger, (error) =>
      translateHttpException(mapError?.(error) ?? error),
    );
    this.services = {
      limits,
      errors,
      store,
      sealer: new Sealer(secrets, this.logger),
      relay: new Relay(bus, errors),
      forms: new FormSchemas(() => this.createSchemaResolver()),
      conceal: denials === 'conceal',
      principalOf: principal,
    };
  }

  async onModuleInit(): Promise<void> {
    await this.start();
  }

  /** Whoever needs the engine asks here, so nothing depends on the order of Nest's hooks. */
  start(): Promise<Started> {
    return (this.started ??= this.build());
  }

  /** Ends streams, and waits for the calls in flight. One open response would stall `app.close()`. */
  drain(): Promise<void> {
    const drain = ({ engine }: Started): Promise<void> =>
      engine.drain(this.settings.shutdownGraceMs);
    return (this.drained ??= this.started?.then(drain, () => undefined) ?? Promise.resolve());
  }

  onClosed(listener: () => void): void {
    this.closeListeners.push(listener);
  }

  onApplicationShutdown(): void {
    this.services.relay.stop();
    for (const listener of this.closeListeners) listener();
  }

  private async build(): Promise<Started> {
    const { settings, components, enhancers } = this;
    if (components.count(MCP_SETTINGS) > 1) {
      throw new BootError(
        'McpModule is imported more than once. Import it in the root module only.',
      );
    }
    // The store is not used until a client needs it, but a mistake in providing it must show now.
    const store = this.replacements.find(McpStore, this.services.store);
    if (store?.spansProcesses && settings.secrets.length === 0) {
      throw new BootError(
        'McpModule: replicas that share a store need the same "secrets". Make one with: openssl rand -base64 32',
      );
    }
    const schemas = this.createSchemaResolver();
    const nestGuards = new NestGuards(settings, enhancers);
    const requirements = new ModuleRequirements(components);
    const workshop = { settings, schemas, components, requirements, enhancers, nestGuards };

    const contributions = await this.gather(workshop);
    const built = await this.customize(contributions);
    const handlers = built.map(({ handler }) => handler);
    const endpointGuards = await withSource('endpointGuards', () => nestGuards.ofEndpoint());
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
      this.services,
    );
    await this.services.relay.start();
    await reportBoot(this.logger, workshop, contributions.drafts, handlers, gates);
    return { engine, gates, describeHandlers: () => built.map(({ describe }) => describe()) };
  }

  private async gather(workshop: Workshop): Promise<Contributions> {
    const contributions = new Contributions();
    for (const { instance, component } of this.components.of(CONTRIBUTOR)) {
      const registry = new Registry(component, contributions, workshop);
      await withSource(component.type.name, async () => instance.contribute(registry));
      registry.close();
    }
    return contributions;
  }

  private async customize({ drafts }: Contributions): Promise<BuiltHandler[]> {
    const customizers = this.components.of(CUSTOMIZER);
    const handlers: BuiltHandler[] = [];
    for (const draft of drafts) {
      await withSource(draft.source, async () => {
        for (const { instance, component } of customizers) {
          draft.author = component.type.name;
          await instance.customize(draft);
        }
        handlers.push(await draft.build());
      });
    }
    return handlers;
  }

  private createSchemaResolver(): SchemaResolver {
    return new SchemaResolver({
      sources: this.components.of(SCHEMA_SOURCE).map(({ instance }) => instance),
      maxDepth: this.settings.limits.jsonDepth,
      maxValues: this.settings.limits.jsonValues,
      maxViolations: this.settings.limits.violations,
    });
  }
}
