import { OrderStatus, type Order } from '../orders/order.js';

export interface SalesReport {
  readonly totalCents: number;
  readonly orderCount: number;
  /** Every month from the first sale to the last, as `2026-01`. */
  readonly months: readonly { month: string; totalCents: number }[];
  /** The largest first. */
  readonly topCustomers: readonly { customer: string; totalCents: number }[];
}

const TOP_CUSTOMERS = 5;

/** Adds up the orders that were neither cancelled nor refunded. */
export function salesReport(orders: readonly Order[]): SalesReport {
  const sales = orders.filter(
    ({ status }) => status !== OrderStatus.Cancelled && status !== OrderStatus.Refunded,
  );
  const byMonth = totalsBy(sales, (order) => monthOf(order.placedAt));
  return {
    totalCents: sales.reduce((sum, order) => sum + order.totalCents, 0),
    orderCount: sales.length,
    months: monthsSpanning([...byMonth.keys()].sort()).map((month) => ({
      month,
      totalCents: byMonth.get(month) ?? 0,
    })),
    topCustomers: [...totalsBy(sales, (order) => order.customer)]
      .map(([customer, totalCents]) => ({ customer, totalCents }))
      .sort((a, b) => b.totalCents - a.totalCents)
      .slice(0, TOP_CUSTOMERS),
  };
}

function totalsBy(orders: readonly Order[], keyOf: (order: Order) => string): Map<string, number> {
  const totals = new Map<string, number>();
  for (const order of orders) {
    totals.set(keyOf(order), (totals.get(keyOf(order)) ?? 0) + order.totalCents);
  }
  return totals;
}

function monthsSpanning(sorted: readonly string[]): string[] {
  const [first, last] = [sorted.at(0), sorted.at(-1)];
  if (!first || !last) return [];
  const months: string[] = [];
  for (const day = new Date(first); monthOf(day) <= last; day.setUTCMonth(day.getUTCMonth() + 1)) {
    months.push(monthOf(day));
  }
  return months;
}

function monthOf(date: Date): string {
  return date.toISOString().slice(0, 7);
}
