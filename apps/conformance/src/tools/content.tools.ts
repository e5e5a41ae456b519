import { Injectable } from '@nestjs/common';
import {
  audio,
  embeddedResource,
  image,
  McpTool,
  McpToolError,
  text,
  type ContentBlock,
} from 'nestjs-mcp-modules';
import { PNG, WAV } from '../media.js';

/** One tool for each kind of result. */
@Injectable()
export class ContentTools {
  @McpTool({ description: 'Returns text' })
  testSimpleText(): string {
    return 'This is a simple text response for testing.';
  }

  @McpTool({ description: 'Returns an image' })
  testImageContent(): ContentBlock {
    return image(PNG, 'image/png');
  }

  @McpTool({ description: 'Returns audio' })
  testAudioContent(): ContentBlock {
    return audio(WAV, 'audio/wav');
  }

  @McpTool({ description: 'Returns an embedded resource' })
  testEmbeddedResource(): ContentBlock {
    return embeddedResource({
      uri: 'test://embedded-resource',
      mimeType: 'text/plain',
      content: 'This is an embedded resource content.',
    });
  }

  @McpTool({ description: 'Returns text, an image and an embedded resource' })
  testMultipleContentTypes(): ContentBlock[] {
    return [
      text('Multiple content types test:'),
      image(PNG, 'image/png'),
      embeddedResource({
        uri: 'test://mixed-content-resource',
        mimeType: 'application/json',
        content: JSON.stringify({ test: 'data', value: 123 }),
      }),
    ];
  }

  @McpTool({ description: 'Always fails' })
  testErrorHandling(): never {
    throw new McpToolError('This tool intentionally returns an error for testing');
  }
}
