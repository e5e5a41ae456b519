import { ApiProperty } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import * as v from 'class-validator';

/** A nested DTO whose transform shows how often it ran, with a property that no client may set. */
export class Address {
  @v.IsString() @Transform(({ value }) => `${value}!`) city: string;
  verified = false;
}

export enum Status {
  Open = 'open',
  Shut = 'shut',
}

export class Line {
  @ApiProperty({ description: 'The article', example: 'A-1', minLength: 9 })
  @v.IsString()
  sku: string;
  @v.IsInt() @v.Min(1) quantity: number = 1;
}
