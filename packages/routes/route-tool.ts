import { createHash } from 'node:crypto';
import {
  McpToolError,
  type JsonSchema,
  type McpContext,
  type McpRegistry,
  type ToolAnnotations,
} from '../core/index.js';
import {
  requestOf,
  scopeGuard,
  snakeCase,
  type McpAppRoute,
  type McpAppRoutes,
  type McpRequestLog,
  type McpRouteInput,
} from '../extend/index.js';
import type { JsonObject } from '../json-schema/index.js';
import { RouteArguments, type RouteValues } from './arguments/route-arguments.js';
import type { McpRouteOptions } from './options.js';
import { checkEncodable, writeQuery } from './query.js';
import { resultOf, selectionOf } from './reply.js';
import { operationOf } from './swagger.js';

const MAX_NAME_LENGTH = 64;
const MAX_SHOWN_CHARS = 2000;

type Tool = Parameters<McpRegistry['tool']>[0];

/** The tool of a route. Its `input` has its warnings once the registry has taken the tool. */
export async function toolOf(
  route: McpAppRoute,
  options: McpRouteOptions,
  routes: McpAppRoutes,
  requestLog: McpRequestLog,
): Promise<{ tool: Tool; input: RouteArguments }> {
  const { omit, fixed, pick, confirm, scopes = [], annotations: ownHints, ...passedOn } = options;
  const described = { ...descriptionOf(route), ...passedOn };
  const annotations = { ...hintsOf(route.httpMethod), ...ownHints };
  const input = new RouteArguments(route, await route.parameters(), options);
  const replyOptions = {
    toolName: described.name,
    readOnly: annotations.readOnlyHint === true,
    hasOutput: options.output !== undefined,
    pick: pick && selectionOf(pick),
  };

  const handle = async (args: JsonObject, ctx: McpContext): Promise<unknown> => {
    const fixedValues = fixed && (await input.fixedFor(ctx));
    const values = input.place(args, fixedValues);
    const query = writeQuery(values.query, input.fieldsWith(fixedValues), (text) =>
      routes.parseQuery(text),
    );
    // Ahead of the question, so that no one is asked about a request that cannot be sent.
    const send = routes.prepare(
      route,
      { params: paramsOf(values), query, body: bodyOf(values, input) },
      ctx,
    );
    if (confirm)
      await askFirst(
        ctx,
        confirm === true ? questionOf(described.title, args) : await confirm(args),
        requestLog,
      );
    return resultOf(await send(), replyOptions);
  };
  const guards = scopes.length > 0 ? [scopeGuard(scopes)] : [];
  return {
    input,
    tool: {
      ...described,
      annotations,
      route,
      guards,
      input: input as unknown as JsonSchema,
      handle,
    } as Tool,
  };
}

function descriptionOf(route: McpAppRoute): { name: string; title: string; description: string } {
  const { operationId, summary, description, deprecated } = operationOf(route);
  const controller = route.controller.name.replace(/(?<=.)Controller/, '');
  const request = `${route.httpMethod} ${route.path}`;
  const paragraphs = [...new Set([summary, description].filter(Boolean))];
  return {
    name: legalName(operationId || `${snakeCase(controller)}_${snakeCase(route.methodName)}`),
    title: summary || request,
    description: (deprecated ? 'Deprecated. ' : '') + (paragraphs.join('\n\n') || request),
  };
}

/** A long name ends in a hash, so that two which begin alike stay apart. */
function legalName(wanted: string): string {
  const name = wanted.replace(/[^\w-]+/g, '_');
  if (name.length <= MAX_NAME_LENGTH) return name;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 8);
  return `${name.slice(0, MAX_NAME_LENGTH - hash.length - 1)}_${hash}`;
}

function hintsOf(method: string): ToolAnnotations {
  const readOnlyHint = ['GET', 'HEAD', 'OPTIONS'].includes(method);
  return {
    readOnlyHint,
    destructiveHint: !readOnlyHint && method !== 'POST',
    idempotentHint: readOnlyHint || method === 'PUT' || method === 'DELETE',
    openWorldHint: false,
  };
}

function paramsOf({ params }: RouteValues): McpRouteInput['params'] {
  const texts: Record<string, string> = {};
  for (const [name, value] of Object.entries(params)) {
    if (value != null) texts[name] = checkEncodable((value as string | number).toString(), name);
  }
  return texts;
}

function bodyOf({ body }: RouteValues, { fields }: RouteArguments): McpRouteInput['body'] {
  if (body === undefined) return undefined;
  const isText =
    typeof body === 'string' &&
    fields.some(({ key, schema }) => key === undefined && schema.type === 'string');
  return isText
    ? { type: 'text/plain; charset=utf-8', text: body }
    : { type: 'application/json', text: JSON.stringify(body) };
}

function questionOf(title: string, args: JsonObject): string {
  if (Object.keys(args).length === 0) return `Go ahead with "${title}"?`;
  const shown = JSON.stringify(args);
  const rest =
    shown.length > MAX_SHOWN_CHARS ? `… and ${shown.length - MAX_SHOWN_CHARS} more characters` : '';
  return `Go ahead with "${title}", given ${shown.slice(0, MAX_SHOWN_CHARS)}${rest}?`;
}

async function askFirst(
  ctx: McpContext,
  message: unknown,
  requestLog: McpRequestLog,
): Promise<void> {
  if (typeof message !== 'string' || message === '')
    throw new Error('"confirm" gave no message, so nothing was sent');
  const refuse = (detail: string): void =>
    requestLog.addReason(requestOf(ctx), { type: 'refused', by: 'confirm', detail });
  if (!ctx.client.supports('elicitation')) {
    refuse('the client lacks the capability "elicitation"');
    throw new McpToolError(
      "This needs the user's confirmation, which this client cannot ask for. Nothing was done.",
    );
  }
  if (await ctx.confirm(message)) return;
  refuse('the user did not confirm');
  throw new McpToolError('The user did not confirm. Nothing was done.');
}
