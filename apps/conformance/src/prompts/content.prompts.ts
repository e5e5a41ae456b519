import { Injectable } from '@nestjs/common';
import {
  embeddedResource,
  image,
  McpArg,
  McpPrompt,
  text,
  type PromptMessage,
} from 'nestjs-mcp-modules';
import { PNG } from '../media.js';

/** One prompt for each kind of message. The completion scenario uses `arg1`. */
@Injectable()
export class ContentPrompts {
  @McpPrompt({ description: 'A prompt with no arguments' })
  testSimplePrompt(): string {
    return 'This is a simple prompt for testing.';
  }

  @McpPrompt({ description: 'A prompt with two arguments' })
  testPromptWithArguments(
    @McpArg('arg1', { description: 'First test argument', complete: ['paris', 'park', 'party'] })
    arg1: string,
    @McpArg('arg2', { description: 'Second test argument' }) arg2: string,
  ): string {
    return `Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`;
  }

  @McpPrompt({ description: 'A prompt that embeds a resource' })
  testPromptWithEmbeddedResource(
    @McpArg('resourceUri', { description: 'URI of the resource to embed' }) uri: string,
  ): PromptMessage[] {
    const content = 'Embedded resource content for testing.';
    return [
      { role: 'user', content: embeddedResource({ uri, mimeType: 'text/plain', content }) },
      { role: 'user', content: text('Please process the embedded resource above.') },
    ];
  }

  @McpPrompt({ description: 'A prompt with an image' })
  testPromptWithImage(): PromptMessage[] {
    return [
      { role: 'user', content: image(PNG, 'image/png') },
      { role: 'user', content: text('Please analyze the image above.') },
    ];
  }
}
