import {
  checkDuration,
  checkOptionNames,
  checkToolDefaults,
  completePrincipal,
  DEFAULT_LIMITS,
  principalFromUser,
  withoutNulls,
  type McpLimits,
  type McpPlatformRequest,
  type McpPrincipal,
} from '../../protocol/index.js';
import { checkFunction, checkList, withBootSource } from './checks.js';
import type { McpModuleOptions, McpServerOptions } from './module-options.js';
import { normalizeOrigin } from './origin.js';
import { toServerSettings, type ServerSettings } from './server-settings.js';

export const MCP_SETTINGS = Symbol.for('nestjs-mcp-modules:settings');

type Defaulted =
  'allowedOrigins' | 'secrets' | 'streaming' | 'keepAliveMs' | 'shutdownGraceMs' | 'debug';
type GuardLists = 'callGuards' | 'countingGuards' | 'skipGlobal';

/** The options, checked and with their defaults. */
export type Settings = Omit<
  McpModuleOptions,
  'limits' | 'principal' | 'servers' | keyof McpServerOptions
> &
  Required<Pick<McpModuleOptions, Defaulted | GuardLists>> & {
    /** The first is `default`. */
    readonly servers: readonly ServerSettings[];
    readonly limits: Required<McpLimits>;
    readonly principal: (request: McpPlatformRequest) => McpPrincipal | undefined;
  };

const OPTION_NAMES = Object.keys({
  name: 0,
  version: 0,
  title: 0,
  instructions: 0,
  path: 0,
  servers: 0,
  toolsets: 0,
  public: 0,
  allowedOrigins: 0,
  secrets: 0,
  principal: 0,
  endpointGuards: 0,
  callGuards: 0,
  countingGuards: 0,
  exceptionFilters: 0,
  skipGlobal: 0,
  denials: 0,
  mapError: 0,
  placeholders: 0,
  pageSize: 0,
  strictArguments: 0,
  validateOutput: 0,
  schemaStyle: 0,
  unknownArguments: 0,
  maxResultChars: 0,
  timeoutMs: 0,
  streaming: 0,
  keepAliveMs: 0,
  shutdownGraceMs: 0,
  debug: 0,
  limits: 0,
} satisfies Record<keyof McpModuleOptions, 0>);

export function toSettings(given: McpModuleOptions = {}): Settings {
  return withBootSource('McpModule', () => {
    const options = withoutNulls(given);
    checkOptionNames(options, OPTION_NAMES);
    if (!['forbid', 'conceal'].includes(options.denials ?? 'forbid')) {
      throw new Error('"denials" must be "forbid" or "conceal"');
    }
    for (const name of ['principal', 'mapError', 'placeholders'] as const) {
      if (options[name] !== undefined) checkFunction(`"${name}"`, options[name]);
    }
    if (typeof (options.exceptionFilters ?? false) !== 'boolean') {
      throw new Error('"exceptionFilters" must be true or false. Bind the filters as for a route');
    }
    for (const name of ['streaming', 'debug'] as const) {
      if (typeof (options[name] ?? true) !== 'boolean')
        throw new Error(`"${name}" must be true or false`);
    }
    checkToolDefaults(options);
    checkDuration('timeoutMs', options.timeoutMs ?? 1);
    checkPositive('pageSize', options.pageSize ?? 1);
    return {
      ...options,
      servers: toServerSettings(options),
      allowedOrigins: checkList('allowedOrigins', options.allowedOrigins).flatMap(normalizeOrigin),
      secrets: checkSecrets(checkList('secrets', options.secrets)),
      callGuards: checkList('callGuards', options.callGuards),
      countingGuards: checkList('countingGuards', options.countingGuards),
      skipGlobal: checkList('skipGlobal', options.skipGlobal),
      streaming: options.streaming ?? true,
      keepAliveMs: checkDuration('keepAliveMs', options.keepAliveMs ?? 5000),
      shutdownGraceMs: checkDuration('shutdownGraceMs', options.shutdownGraceMs ?? 10_000, 0),
      debug: options.debug ?? ['1', 'true'].includes(process.env.MCP_DEBUG ?? ''),
      limits: toLimits(options.limits ?? {}),
      principal: principalReader(options.principal),
    };
  });
}

function checkSecrets(secrets: readonly string[]): readonly string[] {
  if (secrets.some((secret) => typeof secret !== 'string' || secret.length < 32)) {
    throw new Error(
      'each of "secrets" must be a string of 32 characters or more. Make one with: openssl rand -base64 32',
    );
  }
  return secrets;
}

function toLimits(given: Partial<McpLimits>): Required<McpLimits> {
  checkOptionNames(given, Object.keys(DEFAULT_LIMITS));
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof McpLimits)[]) {
    const check = name.endsWith('Ms') ? checkDuration : checkPositive;
    limits[name] = check(`limits.${name}`, given[name] ?? limits[name]);
  }
  return limits;
}

function checkPositive(name: string, value: number): number {
  if (!Number.isSafeInteger(value) || value < 1) {
    throw new Error(`"${name}" must be a whole number, 1 or more`);
  }
  return value;
}

function principalReader(read: McpModuleOptions['principal']): Settings['principal'] {
  if (!read) return (request) => principalFromUser(request.user);
  return (request) => {
    const given = read(request);
    if (given instanceof Promise) throw new TypeError('The "principal" option must not be async');
    return given ? completePrincipal(given) : undefined;
  };
}
