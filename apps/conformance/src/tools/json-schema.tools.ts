import { Injectable } from '@nestjs/common';
import { McpArgs, McpTool } from 'nestjs-mcp-modules';
import { CONTACT } from './contact.schema.js';

/** The suite checks that a hand-written schema is listed with every keyword intact. */
@Injectable()
export class JsonSchemaTools {
  @McpTool({
    name: 'json_schema_2020_12_tool',
    description: 'Tool with JSON Schema 2020-12 features',
  })
  echoContact(@McpArgs(CONTACT) contact: object): object {
    return contact;
  }
}
