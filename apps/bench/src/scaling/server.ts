import { Injectable, Module } from '@nestjs/common';
import { Type } from 'class-transformer';
import { IsArray, IsInt, Min, MinLength, ValidateNested } from 'class-validator';
import {
  McpArg,
  McpArgs,
  McpModule,
  McpResourceTemplate,
  McpTool,
  serveStdio,
} from 'nestjs-mcp-modules';
import { McpValidationModule } from 'nestjs-mcp-modules/validation';
import { z } from 'zod';
import { listen } from '../servers/listen.js';
import { LONG_URIS, prefixOf } from './templates.js';

const LINE = {
  type: 'object',
  properties: { sku: { type: 'string', minLength: 2 }, quantity: { type: 'integer', minimum: 1 } },
  required: ['sku', 'quantity'],
};

// Refinements, so that no size is refused by the listed schema before Zod has seen it.
const ZOD_LINE = z.object({
  sku: z.string().refine((sku) => sku.length >= 2),
  quantity: z.int().refine((quantity) => quantity >= 1),
});

class LineDto {
  @MinLength(2) sku!: string;
  @IsInt() @Min(1) quantity!: number;
}

class OrderDto {
  @IsArray() @ValidateNested({ each: true }) @Type(() => LineDto) lines!: LineDto[];
}

@Injectable()
class Counter {
  @McpTool()
  jsonSchema(@McpArg('lines', { type: [LINE] }) lines: object[]): string {
    return `counted ${lines.length}`;
  }

  @McpTool()
  zod(@McpArg('lines', { type: z.array(ZOD_LINE) }) lines: object[]): string {
    return `counted ${lines.length}`;
  }

  @McpTool()
  dto(@McpArgs() { lines }: OrderDto): string {
    return `counted ${lines.length}`;
  }

  @McpTool()
  measure(@McpArg('text') text: string): string {
    return `counted ${text.length}`;
  }
}

const templates = LONG_URIS.map(({ template }, index) => {
  @Injectable()
  class Template {
    @McpResourceTemplate({ name: `template_${index}`, uriTemplate: prefixOf(index) + template })
    read(): string {
      return 'found';
    }
  }
  return Template;
});

@Module({
  // Within the default limit, a request's fixed cost would hide how matching grows.
  imports: [McpModule.forRoot({ limits: { uriBytes: 100_000 } }), McpValidationModule.forRoot()],
  providers: [Counter, ...templates],
})
class AppModule {}

if (process.env.TRANSPORT === 'stdio') await serveStdio(AppModule, { logger: ['error'] });
else await listen(AppModule);
