import { setTimeout } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import type { Order } from '../orders/order.js';
import { OrdersService } from '../orders/orders.service.js';

const PAGE_SIZE = 4;
const PAGE_DELAY_MS = 400;

/** Stands in for a slow database, so that an export lasts long enough to watch and to cancel. */
@Injectable()
export class OrderArchive {
  constructor(@Inject(OrdersService) private readonly orders: OrdersService) {}

  count(): number {
    return this.orders.find().length;
  }

  /** By order number, so that a new order does not shift the pages. */
  async page(offset: number, signal: AbortSignal): Promise<Order[]> {
    await setTimeout(PAGE_DELAY_MS, undefined, { signal });
    const all = this.orders.find().sort((a, b) => a.id - b.id);
    return all.slice(offset, offset + PAGE_SIZE);
  }
}
