import { Module, type DynamicModule } from '@nestjs/common';
import { DtoSource } from './dto/dto.source.js';
import { ValidSource } from './parameters/valid.source.js';
import { ValidatorInstances } from './rules/validator-instances.js';

/** Enforces `@Valid`, and lets a class-validator DTO stand wherever a type is declared. */
@Module({ providers: [ValidSource, DtoSource, ValidatorInstances] })
export class McpValidationModule {
  static forRoot(): DynamicModule {
    return { module: McpValidationModule };
  }
}
