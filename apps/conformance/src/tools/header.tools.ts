import { Injectable } from '@nestjs/common';
import { McpArg, McpTool } from 'nestjs-mcp-modules';

/** The suite tries its `Mcp-Param-*` headers on the first tool that asks for one. */
@Injectable()
export class HeaderTools {
  @McpTool({ description: 'Takes an argument that clients repeat in a header' })
  testCustomHeader(@McpArg('region', { header: 'Region' }) region: string): string {
    return `Region: ${region}`;
  }
}
