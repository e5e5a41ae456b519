import type { JsonObject } from '../messages/json.js';
import { normalizeUri, UriRouter, UriTemplate } from '../uri-templates/index.js';
import type { Handler, McpHandlerKind } from './handler.js';

export interface HandlerMatch {
  readonly handler: Handler;
  readonly arguments: JsonObject;
}

/** Every handler of a server. It never changes once built, so replicas agree. */
export class Catalogue {
  private readonly byKey = byKind(() => new Map<string, Handler>());
  private readonly lists = byKind<Handler[]>(() => []);
  private readonly templates: UriRouter<Handler>;

  constructor(readonly handlers: readonly Handler[]) {
    const templates = new Map<string, [UriTemplate, Handler]>();
    for (const handler of handlers) {
      const key = lookupKey(handler.kind, handler.key);
      refuseDuplicate(this.byKey[handler.kind].get(key), handler);
      this.byKey[handler.kind].set(key, handler);
      this.lists[handler.kind].push(handler);
      if (handler.kind !== 'resourceTemplate') continue;
      const template = new UriTemplate(handler.key);
      refuseDuplicate(templates.get(template.signature)?.[1], handler);
      templates.set(template.signature, [template, handler]);
    }
    this.templates = new UriRouter(templates.values());
  }

  list(kind: McpHandlerKind): readonly Handler[] {
    return this.lists[kind];
  }

  find(kind: McpHandlerKind, key: string): Handler | undefined {
    return this.byKey[kind].get(lookupKey(kind, key));
  }

  /** The handlers that could serve a URI, best first: a fixed URI, then ever wider templates. */
  *match(uri: string): Generator<HandlerMatch> {
    const fixed = this.find('resource', uri);
    if (fixed) yield { handler: fixed, arguments: {} };
    for (const { value, variables } of this.templates.matches(uri)) {
      yield { handler: value, arguments: variables };
    }
  }
}

function byKind<T>(create: () => T): Record<McpHandlerKind, T> {
  return { tool: create(), prompt: create(), resource: create(), resourceTemplate: create() };
}

function lookupKey(kind: McpHandlerKind, key: string): string {
  return kind === 'resource' ? normalizeUri(key) : key;
}

function refuseDuplicate(first: Handler | undefined, second: Handler): void {
  if (!first) return;
  const option = { tool: 'name', prompt: 'name', resource: 'uri', resourceTemplate: 'uriTemplate' };
  throw new Error(
    `${first.source} and ${second.source} both declare the ${second.kind} "${second.key}". ` +
      (first.source === second.source
        ? 'Provide the class in one module only.'
        : `Give one of them another "${option[second.kind]}".`),
  );
}
