import { Inject, Injectable } from '@nestjs/common';
import { McpArg, McpResourceTemplate } from 'nestjs-mcp-modules';
import type { Order } from './order.js';
import { OrdersService } from './orders.service.js';

/** What a client may attach to a conversation. */
@Injectable()
export class OrdersResources {
  constructor(@Inject(OrdersService) private readonly orders: OrdersService) {}

  @McpResourceTemplate({
    uriTemplate: 'orders://by-id/{id}',
    description: 'One order with its lines',
    mimeType: 'application/json',
  })
  order(
    @McpArg<OrdersResources>('id', { complete: (typed, { provider }) => provider.ids(typed) })
    id: number,
  ): Order {
    return this.orders.get(id);
  }

  private ids(prefix: string): string[] {
    const ids = this.orders.find().map((order) => String(order.id));
    return ids.filter((id) => id.startsWith(prefix));
  }
}
