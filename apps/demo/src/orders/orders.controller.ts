import {
  Body,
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
  UseGuards,
} from '@nestjs/common';
import { WriteOrdersGuard } from '../auth/write-orders.guard.js';
import { CreateOrderDto } from './create-order.dto.js';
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

  @Post()
  @UseGuards(WriteOrdersGuard)
  create(@Body() order: CreateOrderDto): Order {
    return this.orders.create(order);
  }

  @Post(':id/ship')
  @UseGuards(WriteOrdersGuard)
  @HttpCode(HttpStatus.OK)
  ship(@Param('id', ParseIntPipe) id: number): Order {
    return this.orders.ship(id);
  }
}
