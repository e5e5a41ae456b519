import type { Type } from '@nestjs/common';
import type { JsonSchema, McpHandlerInfo, Stratum } from '../../protocol/index.js';

/** A handler as it is served. Guards and interceptors are given by name, in the order in which they run. */
export interface McpServedHandler extends McpHandlerInfo {
  readonly provider: Type;
  readonly methodName?: string;
  readonly inputSchema: JsonSchema;
  readonly outputSchema?: JsonSchema;
  /** The check that decides seeing and calling: Nest's guards, then MCP guards. */
  readonly guards: readonly string[];
  readonly callGuards: readonly string[];
  /** Each by the class of the customizer that added it. */
  readonly interceptors: Readonly<Record<Stratum, readonly string[]>>;
  readonly nestInterceptors: readonly string[];
}
