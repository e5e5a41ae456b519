import { Inject, Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost, type AbstractHttpAdapter } from '@nestjs/core';
import { DEFAULT_SERVER } from '../../protocol/index.js';
import type { McpServerInfo } from '../decorators/http-extension.js';
import { Enhancers } from '../nest/enhancers.js';
import { BoundMiddleware } from '../nest/middleware.js';
import { AppRoutes, joinPath } from '../nest/routes.js';
import { BootError } from '../options/checks.js';
import { MCP_SETTINGS, type Settings } from '../options/settings.js';
import type { Started } from '../servers/assemble.js';
import { READ_ONLY } from '../servers/paths.js';
import { Servers } from '../servers/servers.js';
import { ExpressPlatform, type ExpressApp } from './express-platform.js';
import { ExtensionMounts } from './extension-mounts.js';
import { ExtensionRoutes } from './extension-routes.js';
import { FastifyPlatform, type FastifyApp } from './fastify-platform.js';
import { HttpEndpoint } from './http-endpoint.js';
import type { Platform } from './http-exchange.js';
import { adoptLocalUser } from './local-socket.js';
import { checkMiddleware, checkServerMiddleware, routesAt } from './narrowed-routes.js';
import { NodePlatform, type NodeAdapter } from './node-platform.js';

/** Puts the endpoints on the app's HTTP server, if it has one, with no change to `main.ts`. */
@Injectable()
export class HttpMount implements OnModuleInit {
  adapter: AbstractHttpAdapter | undefined;
  /** Set once the endpoints are mounted. */
  servers: readonly McpServerInfo[] | undefined;
  initialized = false;
  appIsInitializing = false;
  platform: Platform | undefined;
  private readonly logger = new Logger('McpModule');

  constructor(
    @Inject(MCP_SETTINGS) private readonly settings: Settings,
    @Inject(HttpAdapterHost) private readonly adapterHost: HttpAdapterHost,
    @Inject(AppRoutes) private readonly appRoutes: AppRoutes,
    @Inject(BoundMiddleware) private readonly middleware: BoundMiddleware,
    @Inject(Servers) private readonly started: Servers,
    @Inject(HttpEndpoint) private readonly endpoint: HttpEndpoint,
    @Inject(ExtensionRoutes) private readonly routes: ExtensionRoutes,
    @Inject(ExtensionMounts) private readonly mounts: ExtensionMounts,
    @Inject(Enhancers) private readonly enhancers: Enhancers,
  ) {
    // A testing module gets its adapter only when an app is made of it.
    if (adapterHost.httpAdapter) this.prepare();
    else adapterHost.init$.subscribe(() => this.prepare());
  }

  async onModuleInit(): Promise<void> {
    this.initialized = true;
    // A hybrid app's microservice may run the hooks first. A route added then is ahead of middleware.
    if (this.appIsInitializing) await this.mount();
  }

  async mount(): Promise<void> {
    if (!this.adapter || this.servers) return;
    if (!this.platform) {
      throw new BootError(
        `McpModule serves Express, Fastify and @nestjs/platform-node, not "${this.adapter.getType()}".`,
      );
    }
    this.enhancers.checkNoneCameLate();
    const servers = (this.servers = this.appRoutes.servers);
    // Its mistakes, such as two servers on one path, are plainer than the platform's errors.
    const all = await this.started.start();
    for (const started of all.values())
      this.mountEndpoint(this.platform, started, all.get(DEFAULT_SERVER) as Started);
    const added = await this.routes.mount(this.adapter, this.platform, servers);
    for (const route of added) this.warnIfShadowed(route.method, route.path);
    for (const path of await this.mounts.mount(this.platform, servers))
      this.warnIfShadowed('GET', joinPath(path, 'any'));
  }

  async ready(): Promise<void> {
    await this.platform?.ready?.();
  }

  private mountEndpoint(platform: Platform, started: Started, main: Started): void {
    const server = started.settings;
    const path = this.appRoutes.endpointPath(server);
    const warnings = [
      checkMiddleware(server, path, this.middleware),
      checkServerMiddleware(started, main, this.middleware),
    ];
    for (const warning of warnings) if (warning) this.logger.warn(warning);
    for (const route of routesAt(path, server.toolsets, platform)) {
      platform.mount(route.path, (call) => {
        // Fastify's request is not the raw one, and middleware may have cleared the user.
        adoptLocalUser(call.request, call.rawRequest.socket);
        return this.endpoint.handle(call, started, route.read(call.request));
      });
    }
    const name = server.name === DEFAULT_SERVER ? '' : ` "${server.name}"`;
    this.logger.log(`Mapped {${path}} MCP endpoint${name}`);
    for (const url of server.toolsets ? [path, joinPath(path, READ_ONLY)] : [path]) {
      this.warnIfShadowed('POST', url);
      this.warnIfShadowed('GET', url);
    }
  }

  private warnIfShadowed(method: string, path: string): void {
    const route = this.platform?.routeAhead?.(method, path);
    if (route === undefined) return;
    this.logger.warn(
      `A controller's route ${route} takes ${method} ${path} away from MCP, unless it calls next(). Narrow the route`,
    );
  }

  private prepare(): void {
    const adapter = (this.adapter = this.adapterHost.httpAdapter as
      AbstractHttpAdapter | undefined);
    const { services } = this.started;
    if (adapter?.getType() === 'express') {
      this.platform = new ExpressPlatform(adapter.getInstance<ExpressApp>(), services);
    } else if (adapter?.getType() === 'fastify') {
      this.platform = new FastifyPlatform(
        adapter.getInstance<FastifyApp>(),
        services,
        !('sanitizeUrl' in adapter),
      );
    } else if (adapter?.getType() === 'node') {
      this.platform = new NodePlatform(adapter as unknown as NodeAdapter, services);
    }
  }
}
