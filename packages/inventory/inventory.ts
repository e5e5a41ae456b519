import { createHash } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import {
  canonicalJson,
  McpCatalogue,
  type JsonSchema,
  type McpServedHandler,
} from '../core/index.js';

/** One handler, and all that stands between a client and its method. */
export interface McpInventoryEntry extends Pick<
  McpServedHandler,
  'kind' | 'name' | 'key' | 'guards' | 'callGuards' | 'interceptors' | 'nestInterceptors'
> {
  /** The class of the method, or of the contributor. */
  readonly className: string;
  /** Absent for a contributed handler. */
  readonly methodName?: string;
  /** `sha256:` and the hex digest of the schema as JSON with sorted keys. */
  readonly inputSchemaDigest: string;
  readonly outputSchemaDigest?: string;
}

/** All that the server serves. It is the same for every caller, and on every replica of one build. */
export interface McpInventoryReport {
  /** What every HTTP request passes: gates of modules, then `endpointGuards`. */
  readonly gates: readonly string[];
  readonly handlers: readonly McpInventoryEntry[];
}

/** Tells a reviewer, or a test, what is served and what protects it. */
@Injectable()
export class McpInventory {
  /** @internal */
  constructor(@Inject(McpCatalogue) private readonly catalogue: McpCatalogue) {}

  /** A copy: changing it changes nothing. It shows handlers that guards hide. */
  async read(): Promise<McpInventoryReport> {
    const handlers = (await this.catalogue.handlers()).map(toEntry);
    return structuredClone({ gates: await this.catalogue.gates(), handlers });
  }
}

function toEntry(handler: McpServedHandler): McpInventoryEntry {
  const { kind, name, key, methodName, guards, callGuards, interceptors, nestInterceptors } =
    handler;
  return {
    kind,
    name,
    key,
    className: handler.provider.name,
    methodName,
    inputSchemaDigest: digestOf(handler.inputSchema),
    outputSchemaDigest: handler.outputSchema && digestOf(handler.outputSchema),
    guards,
    callGuards,
    interceptors,
    nestInterceptors,
  };
}

function digestOf(schema: JsonSchema): string {
  return `sha256:${createHash('sha256').update(canonicalJson(schema)).digest('hex')}`;
}
