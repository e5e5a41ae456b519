import { applyDecorators } from '@nestjs/common';
import { McpMetadata, McpResource, RequiresModule, type McpDecorator } from '../core/index.js';
import { McpAppsModule } from './apps.module.js';
import type { McpAppResourceOptions, McpUiOptions } from './options.js';
import { LINK, MCP_APP_MIME_TYPE, VIEW } from './view-meta.js';

/** Serves the HTML document that a method returns as a view. */
export function McpAppResource(options: McpAppResourceOptions): MethodDecorator {
  const { csp, permissions, domain, prefersBorder, ...resource } = options;
  return applyDecorators(
    McpResource({ mimeType: MCP_APP_MIME_TYPE, ...resource }),
    McpMetadata(VIEW, { csp, permissions, domain, prefersBorder }),
    requiresAppsModule('@McpAppResource'),
  );
}

/** Has hosts show a tool's result in a view. Other clients get the result as from any tool. */
export function McpUi(options: McpUiOptions): MethodDecorator {
  return applyDecorators(McpMetadata(LINK, options), requiresAppsModule('@McpUi'));
}

function requiresAppsModule(decorator: string): McpDecorator {
  const hint = `${decorator} needs McpAppsModule.forRoot() from "nestjs-mcp-modules/apps"`;
  return RequiresModule(McpAppsModule, hint);
}
