import { Inject, Injectable, Logger, type CanActivate, type OnModuleInit } from '@nestjs/common';
import {
  Engine,
  ErrorPolicy,
  SchemaResolver,
  Sealer,
  type Handler,
  type Services,
} from '../../protocol/index.js';
import { Components } from '../discovery/components.js';
import { ModuleRequirements } from '../discovery/module-requirements.js';
import { Enhancers, type Enhancer } from '../enhancers/enhancers.js';
import { translateHttpException } from '../enhancers/http-exceptions.js';
import { NestGuards } from '../enhancers/nest-guards.js';
import type { Workshop } from '../handlers/method-implementation.js';
import { Contributions, Registry } from '../handlers/registry.js';
import { MCP_SETTINGS, type Settings } from '../module/settings.js';
import { checkResult } from '../seams/checks.js';
import { CONTRIBUTOR } from '../seams/contributor.js';
import { CUSTOMIZER } from '../seams/customizer.js';
import { REQUEST_INTERCEPTOR } from '../seams/request-interceptor.js';
import { SCHEMA_SOURCE } from '../seams/schema-source.js';
import { BootError, withSource } from './boot-error.js';
import { reportBoot } from './boot-report.js';

/** What start-up produces, for a transport to serve. */
export interface Started {
  readonly engine: Engine;
  readonly endpointGuards: readonly Enhancer<CanActivate>[];
}

/** Builds the engine from the app's providers, once. */
@Injectable()
export class McpServer implements OnModuleInit {
  private readonly logger = new Logger('McpModule');
  private started: Promise<Started> | undefined;

  constructor(
    @Inject(MCP_SETTINGS) private readonly settings: Settings,
    @Inject(Components) private readonly components: Components,
    @Inject(Enhancers) private readonly enhancers: Enhancers,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.start();
  }

  /** Whoever needs the engine asks here, so nothing depends on the order of Nest's hooks. */
  start(): Promise<Started> {
    return (this.started ??= this.build());
  }

  private async build(): Promise<Started> {
    const { settings, components, enhancers } = this;
    if (components.count(MCP_SETTINGS) > 1) {
      throw new BootError(
        'McpModule is imported more than once. Import it in the root module only.',
      );
    }
    const schemas = new SchemaResolver({
      sources: components.of(SCHEMA_SOURCE).map(({ instance }) => instance),
      maxDepth: settings.limits.jsonDepth,
      maxViolations: settings.limits.violations,
    });
    const nestGuards = new NestGuards(settings, enhancers);
    const requirements = new ModuleRequirements(components);
    const workshop = { settings, schemas, components, requirements, enhancers, nestGuards };

    const contributions = await this.gather(workshop);
    const handlers = await this.customize(contributions);
    const endpointGuards = await withSource('endpointGuards', () => nestGuards.ofEndpoint());
    const { name, version, title, instructions, pageSize } = settings;
    const engine = new Engine(
      {
        serverInfo: { name, version, title },
        instructions,
        pageSize,
        handlers,
        methods: contributions.methods,
        capabilities: contributions.capabilities,
        interceptors: components.of(REQUEST_INTERCEPTOR).map(
          ({ instance, component }) =>
            async (request, next) =>
              checkResult(component.type.name, await instance.intercept(request, next)),
        ),
        gated: endpointGuards.length > 0,
      },
      this.services(),
    );
    await reportBoot(this.logger, workshop, contributions.drafts, handlers, endpointGuards);
    return { engine, endpointGuards };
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

  private async customize({ drafts }: Contributions): Promise<Handler[]> {
    const customizers = this.components.of(CUSTOMIZER);
    const handlers: Handler[] = [];
    for (const draft of drafts) {
      await withSource(draft.source, async () => {
        for (const { instance } of customizers) await instance.customize(draft);
        handlers.push(await draft.build());
      });
    }
    return handlers;
  }

  private services(): Services {
    const { limits, secrets, denials, principal, mapError } = this.settings;
    const translate = (error: unknown): unknown =>
      translateHttpException(mapError?.(error) ?? error);
    return {
      limits,
      errors: new ErrorPolicy(this.logger, translate),
      sealer: new Sealer(secrets, this.logger),
      conceal: denials === 'conceal',
      principalOf: principal,
    };
  }
}
