import { PRODUCTS, type Product } from '../products/product.js';
import { OrderStatus, totalOf, type Order } from './order.js';

const { smallBoxes, largeBoxes, tape, labels, wrap } = PRODUCTS;
const { Open, Shipped, Delivered, Cancelled, Refunded } = OrderStatus;

/** What the desk starts with, in place of a database. */
export function sampleOrders(): Order[] {
  return [
    order(1001, '2026-01-12', 'Harbor Coffee', Delivered, [8, smallBoxes], [2, tape]),
    order(1002, '2026-01-27', 'Maple Street Books', Delivered, [12, smallBoxes]),
    order(1003, '2026-02-09', 'Kiln Ceramics', Delivered, [6, largeBoxes], [4, wrap]),
    order(1004, '2026-02-23', 'Summit Cycles', Refunded, [10, largeBoxes]),
    order(1005, '2026-03-10', 'Harbor Coffee', Delivered, [10, smallBoxes], [4, labels]),
    order(1006, '2026-03-24', 'Hillside Nursery', Cancelled, [3, wrap]),
    order(1007, '2026-04-07', 'Kiln Ceramics', Delivered, [8, wrap], [3, tape]),
    order(1008, '2026-04-21', 'Summit Cycles', Delivered, [14, largeBoxes], [5, tape]),
    order(1009, '2026-05-18', 'Maple Street Books', Shipped, [6, labels]),
    order(1010, '2026-05-26', 'Hillside Nursery', Shipped, [5, largeBoxes], [2, wrap]),
    order(1011, '2026-06-02', 'Harbor Coffee', Open, [12, smallBoxes], [3, tape]),
    order(1012, '2026-06-04', 'Kiln Ceramics', Open, [4, largeBoxes]),
  ];
}

function order(
  id: number,
  day: string,
  customer: string,
  status: OrderStatus,
  ...items: [quantity: number, product: Product][]
): Order {
  const lines = items.map(([quantity, product]) => ({ ...product, quantity }));
  return { id, customer, status, placedAt: new Date(day), lines, totalCents: totalOf(lines) };
}
