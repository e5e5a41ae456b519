import { runInThisContext } from 'node:vm';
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
  const tools = Array.from({ length: Number(process.env.TOOLS) }, (_unused, index) => ({
    name: `tool_${index}`,
    decorate: McpTool({ description: `Does job number ${index}` }),
    parameters: FIELDS,
  }));
  const templates = Array.from(
    { length: Number(process.env.TEMPLATES ?? 0) },
    (_unused, index) => ({
      name: `template_${index}`,
      decorate: McpResourceTemplate({ uriTemplate: `shop://shelves/${index}/items/{id}` }),
      parameters: [McpArg('id', { type: String })],
    }),
  );
  const handlers = [...tools, ...templates];
  // From source, as an app's class is. V8 takes quadratic work to add methods one by one.
  const methods = handlers.map(({ name }) => `${name}(first) { return first; }`);
  const type = runInThisContext(`(class OtherHandlers { ${methods.join('\n')} })`) as Type;
  const prototype = type.prototype as object;
  for (const { name, decorate, parameters } of handlers) {
    parameters.forEach((parameter, index) => parameter(prototype, name, index));
    decorate(prototype, name, Object.getOwnPropertyDescriptor(prototype, name) ?? {});
  }
  return type;
}
