import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';
import { OrderStatus, type Order, type OrderFilter } from './order.js';
import { sampleOrders } from './sample-orders.js';

/** The product's own logic. It knows nothing of MCP. */
@Injectable()
export class OrdersService {
  private readonly orders = sampleOrders();

  /** Newest first. */
  find({ customer = '', status, since }: OrderFilter = {}): Order[] {
    return this.orders
      .filter((order) => includes(order.customer, customer))
      .filter((order) => !status || order.status === status)
      .filter((order) => !since || order.placedAt >= since)
      .sort((a, b) => b.placedAt.getTime() - a.placedAt.getTime());
  }

  get(id: number): Order {
    const order = this.orders.find((each) => each.id === id);
    if (!order) throw new NotFoundException('No order has that number');
    return order;
  }

  ship(id: number): Order {
    const order = this.get(id);
    if (order.status !== OrderStatus.Open) {
      throw new ConflictException(`Only an open order can ship, and this one is ${order.status}`);
    }
    order.status = OrderStatus.Shipped;
    return order;
  }

  customers(search: string): string[] {
    return [...new Set(this.find({ customer: search }).map((order) => order.customer))].sort();
  }
}

function includes(name: string, search: string): boolean {
  return name.toLowerCase().includes(search.toLowerCase());
}
