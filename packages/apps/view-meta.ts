import { checkOptionNames, type McpDeclaredHandler, type Meta } from '../core/index.js';
import type { McpUiOptions, McpViewCsp, McpViewOptions } from './options.js';

/** The key under which clients and servers declare the extension. */
export const MCP_APPS_EXTENSION = 'io.modelcontextprotocol/ui';

/** The MIME type of every view. */
export const MCP_APP_MIME_TYPE = 'text/html;profile=mcp-app';

export const VIEW = Symbol.for('nestjs-mcp-modules:view');
export const LINK = Symbol.for('nestjs-mcp-modules:view-link');

const CSP_LISTS = ['connectDomains', 'resourceDomains', 'frameDomains', 'baseUriDomains'];
const PERMISSIONS = ['camera', 'microphone', 'geolocation', 'clipboardWrite'];
/** Hosts paste these into a policy header, where a space or a semicolon would begin something else. */
const ORIGIN = /^[a-z][a-z\d+.-]*:\/\/[^\s;,'"]+$/i;

/** The link of an override replaces that of its base. */
export function linkOf(handler: McpDeclaredHandler): McpUiOptions | undefined {
  return handler.metadata<McpUiOptions>(LINK).at(-1);
}

/** A tool's `_meta.ui`. */
export function toolUiMeta(link: McpUiOptions): Meta {
  checkOptionNames(link, ['uri', 'visibility', 'file']);
  const { uri, visibility } = link;
  if (visibility && !isVisibility(visibility)) {
    throw new Error('"visibility" must list "model", "app" or both');
  }
  return { resourceUri: uri, visibility };
}

/** A view's `_meta.ui`, or undefined if there is nothing to say. */
export function viewUiMeta(
  view: McpViewOptions,
  defaultCsp: McpViewCsp | undefined,
): Meta | undefined {
  const { csp = defaultCsp, domain, prefersBorder } = view;
  if (csp) checkCsp(csp);
  const permissions = view.permissions && toPermissions(view.permissions);
  const entries = Object.entries({ csp, permissions, domain, prefersBorder });
  const given = entries.filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

export function checkViewUri(uri: string): void {
  if (!/^ui:\/\/./.test(uri))
    throw new Error(`the URI of a view must begin with "ui://", unlike "${uri}"`);
}

export function checkCsp(csp: McpViewCsp): void {
  checkOptionNames(csp, CSP_LISTS);
  for (const [list, origins = []] of Object.entries(csp) as [string, unknown][]) {
    if (!Array.isArray(origins) || !origins.every((origin) => ORIGIN.test(String(origin)))) {
      throw new Error(`"csp.${list}" must list origins, such as https://cdn.example.com`);
    }
  }
}

function isVisibility(value: unknown): boolean {
  return (
    Array.isArray(value) &&
    value.length > 0 &&
    value.every((who) => who === 'model' || who === 'app')
  );
}

function toPermissions(permissions: NonNullable<McpViewOptions['permissions']>): Meta {
  if (typeof permissions !== 'object') {
    throw new Error(`"permissions" must list any of: ${PERMISSIONS.join(', ')}`);
  }
  const names = Array.isArray(permissions)
    ? (permissions as string[])
    : Object.entries(permissions).flatMap(([name, wanted]) => (wanted ? name : []));
  const asked = Object.fromEntries(names.map((name) => [name, {}]));
  checkOptionNames(asked, PERMISSIONS);
  return asked;
}
