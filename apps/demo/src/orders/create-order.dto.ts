import { Type } from 'class-transformer';
import {
  ArrayMaxSize,
  ArrayNotEmpty,
  IsIn,
  IsInt,
  IsObject,
  IsString,
  Length,
  Max,
  Min,
  ValidateNested,
} from 'class-validator';
import { PRODUCTS } from '../products/product.js';

export class OrderLineDto {
  @IsIn(Object.values(PRODUCTS).map(({ sku }) => sku))
  sku!: string;

  @IsInt()
  @Min(1)
  @Max(500, { message: 'orders of more than 500 need a quote' })
  quantity!: number;
}

/** The body of `POST /orders`, and also the input schema of the `create_order` tool. */
export class CreateOrderDto {
  @IsString()
  @Length(2, 60)
  customer!: string;

  @ArrayNotEmpty()
  @ArrayMaxSize(20)
  @IsObject({ each: true })
  @ValidateNested({ each: true })
  @Type(() => OrderLineDto)
  lines!: OrderLineDto[];
}
