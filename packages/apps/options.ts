import { ConfigurableModuleBuilder } from '@nestjs/common';
import type { McpResourceOptions } from '../core/index.js';

/** The origins that a view may reach. What is not listed is blocked. */
export interface McpViewCsp {
  /** For `fetch` and WebSockets. */
  readonly connectDomains?: readonly string[];
  /** For scripts, styles, images, fonts and media. */
  readonly resourceDomains?: readonly string[];
  readonly frameDomains?: readonly string[];
  readonly baseUriDomains?: readonly string[];
}

/** A browser feature that a view can ask for. The host may refuse it. */
export type McpViewPermission = 'camera' | 'microphone' | 'geolocation' | 'clipboardWrite';

/** How a host is to frame a view. */
export interface McpViewOptions {
  /** Replaces the module's default as a whole. */
  readonly csp?: McpViewCsp;
  /** A list of names, or as on the wire `{ camera: {} }`. */
  readonly permissions?:
    readonly McpViewPermission[] | Partial<Record<McpViewPermission, Record<string, never>>>;
  /** An origin of its own for the view's sandbox, in the form that the host wants. */
  readonly domain?: string;
  readonly prefersBorder?: boolean;
}

/** Options of a view that a method serves. Its URI begins with `ui://`. */
export interface McpAppResourceOptions
  extends Omit<McpResourceOptions, 'mimeType' | 'content'>, McpViewOptions {}

/** Links a tool to its view. */
export interface McpUiOptions {
  /** The view's `ui://` URI. */
  readonly uri: string;
  /** Who may call the tool. Default: both. Hosts enforce it, so it is no authorization. */
  readonly visibility?: readonly ('model' | 'app')[];
  /** An HTML file to serve at `uri`, read once at start-up. A relative path starts at the working directory. */
  readonly file?: string | URL;
}

/** Options of `McpAppsModule`. */
export interface McpAppsOptions {
  /** For every view that declares none. Default: a view can reach nothing. */
  readonly csp?: McpViewCsp;
}

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN: APPS_OPTIONS } =
  new ConfigurableModuleBuilder<McpAppsOptions>({ moduleName: 'McpApps' })
    .setClassMethodName('forRoot')
    .setFactoryMethodName('createMcpAppsOptions')
    .build();
