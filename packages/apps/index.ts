export { McpAppResource, McpUi } from './app.decorators.js';
export { McpAppsModule } from './apps.module.js';
export type {
  McpAppResourceOptions,
  McpAppsOptions,
  McpUiOptions,
  McpViewCsp,
  McpViewOptions,
  McpViewPermission,
} from './options.js';
export { MCP_APP_MIME_TYPE, MCP_APPS_EXTENSION } from './view-meta.js';
