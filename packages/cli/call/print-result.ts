import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { Output } from '../terminal/output.js';

/** Prints a result's content, or its structured form if that is all it has. */
export function printResult(result: CallToolResult, output: Output): void {
  const { content = [], structuredContent } = result;
  const [first] = content;
  const repeatsStructure =
    content.length === 1 &&
    first?.type === 'text' &&
    first.text === JSON.stringify(structuredContent);
  if (structuredContent !== undefined && (!first || repeatsStructure)) {
    return output.printJson(structuredContent);
  }
  for (const block of content) output.print(textOf(block));
}

function textOf(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource_link':
      return block.uri;
    case 'resource':
      return 'text' in block.resource
        ? block.resource.text
        : describeBytes(block.resource.uri, block.resource.blob);
    default:
      return describeBytes(block.mimeType, block.data);
  }
}

function describeBytes(what: string, base64: string): string {
  return `[${what}, ${Buffer.byteLength(base64, 'base64')} bytes. --json has the data.]`;
}
