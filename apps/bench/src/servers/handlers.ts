import { Injectable, type Type } from '@nestjs/common';
import { McpArg, McpArgs, McpResourceTemplate, McpTool } from 'nestjs-mcp-modules';

@Injectable()
export class EchoTool {
  @McpTool({ description: 'Returns its text' })
  echo(
    @McpArgs({
      type: 'object',
      properties: { text: { type: 'string', minLength: 1 } },
      required: ['text'],
    })
    { text }: { text: string },
  ): string {
    return text;
  }
}

const FIELDS = [
  McpArg('customer', { type: String, description: 'The customer' }),
  McpArg('reference', { type: String, description: 'Their reference' }),
  McpArg('quantity', { type: Number, description: 'How many' }),
  McpArg('urgent', { type: Boolean, description: 'Whether it is urgent' }),
  McpArg('note', { type: String, description: 'Anything else', optional: true }),
];

/** A provider of TOOLS tools of five properties, and of TEMPLATES resource templates. */
export function otherHandlers(): Type {
  @Injectable()
  class OtherHandlers {}

  const add = (name: string, decorate: MethodDecorator, parameters: ParameterDecorator[]): void => {
    const descriptor = { value: (first: string) => first, configurable: true, writable: true };
    Object.defineProperty(OtherHandlers.prototype, name, descriptor);
    parameters.forEach((parameter, index) => parameter(OtherHandlers.prototype, name, index));
    decorate(OtherHandlers.prototype, name, descriptor);
  };
  for (let index = 0; index < Number(process.env.TOOLS); index++) {
    add(`tool_${index}`, McpTool({ description: `Does job number ${index}` }), FIELDS);
  }
  for (let index = 0; index < Number(process.env.TEMPLATES ?? 0); index++) {
    const template = McpResourceTemplate({ uriTemplate: `shop://shelves/${index}/items/{id}` });
    add(`template_${index}`, template, [McpArg('id', { type: String })]);
  }
  return OtherHandlers;
}
