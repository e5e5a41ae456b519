import {
  Controller,
  Get,
  HttpCode,
  HttpStatus,
  Inject,
  Param,
  ParseEnumPipe,
  ParseIntPipe,
  Post,
  Query,
} from '@nestjs/common';
import { OrderStatus, type Order } from './order.js';
import { OrdersService } from './orders.service.js';

/** The REST API that the product had before MCP. */
@Controller('orders')
export class OrdersController {
  constructor(@Inject(OrdersService) private readonly orders: OrdersService) {}

  @Get()
  find(
    @Query('status', new ParseEnumPipe(OrderStatus, { optional: true })) status?: OrderStatus,
  ): Order[] {
    return this.orders.find({ status });
  }

  @Get(':id')
  get(@Param('id', ParseIntPipe) id: number): Order {
    return this.orders.get(id);
  }

  @Post(':id/ship')
  @HttpCode(HttpStatus.OK)
  ship(@Param('id', ParseIntPipe) id: number): Order {
    return this.orders.ship(id);
  }
}
