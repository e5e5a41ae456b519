import { Injectable } from '@nestjs/common';
import { McpArg, McpResource, McpResourceTemplate } from 'nestjs-mcp-modules';
import { PNG } from '../media.js';

/** A text resource, a binary one and a template. */
@Injectable()
export class ContentResources {
  @McpResource({ uri: 'test://static-text', description: 'Fixed text', mimeType: 'text/plain' })
  staticText(): string {
    return 'This is the content of the static text resource.';
  }

  @McpResource({ uri: 'test://static-binary', description: 'A fixed image', mimeType: 'image/png' })
  staticBinary(): Buffer {
    return PNG;
  }

  @McpResourceTemplate({
    uriTemplate: 'test://template/{id}/data',
    description: 'Data for any id',
    mimeType: 'application/json',
  })
  templateData(@McpArg('id') id: string): object {
    return { id, templateTest: true, data: `Data for ID: ${id}` };
  }
}
