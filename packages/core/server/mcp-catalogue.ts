import { Inject, Injectable } from '@nestjs/common';
import type { McpServedHandler } from '../handlers/served-handler.js';
import { McpServer } from './mcp-server.js';

/** What start-up has put together, for a module to read. Do not ask from a customizer or a contributor. */
@Injectable()
export class McpCatalogue {
  /** @internal */
  constructor(@Inject(McpServer) private readonly server: McpServer) {}

  /** Every handler, whoever may see it. */
  async handlers(): Promise<readonly McpServedHandler[]> {
    return (await this.server.start()).describeHandlers();
  }

  /** The names of what every HTTP request passes, in order. */
  async gates(): Promise<readonly string[]> {
    return (await this.server.start()).gates.map(({ name }) => name);
  }
}
