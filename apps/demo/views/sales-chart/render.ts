import type { Order } from '../../src/orders/order.js';
import type { SalesReport } from '../../src/sales/sales-report.js';
import { byId, element } from './dom.js';

/** An order as JSON carries it. */
export type SentOrder = Omit<Order, 'placedAt'> & { readonly placedAt: string };

export function renderReport({ totalCents, orderCount, months, topCustomers }: SalesReport): void {
  byId('total').textContent = dollars(totalCents);
  byId('summary').textContent =
    `${orderCount} ${orderCount === 1 ? 'order' : 'orders'}, not counting cancelled or refunded ones`;
  byId('months').replaceChildren(
    ...months.map(({ month, totalCents }) =>
      element(
        'li',
        '',
        element('span', 'amount', dollars(totalCents, 0)),
        bar(totalCents, months),
        element('span', 'label', date(month, { month: 'short', year: 'numeric' })),
      ),
    ),
  );
  byId('customers').replaceChildren(
    ...topCustomers.map(({ customer, totalCents }) =>
      element(
        'li',
        '',
        element('bdi', 'label', customer),
        element('span', 'amount', dollars(totalCents)),
        bar(totalCents, topCustomers),
      ),
    ),
  );
  byId('report').hidden = orderCount === 0;
  // When the months do not all fit, the latest are the ones to show.
  byId('months').scrollLeft = byId('months').scrollWidth;
}

export function renderOpenOrders(orders: readonly SentOrder[]): void {
  byId('open-title').textContent = `Open orders (${orders.length})`;
  byId('open-rows').replaceChildren(
    ...orders.map(({ id, customer, placedAt, totalCents }) => {
      const placed = date(placedAt, { dateStyle: 'medium' });
      const cells = [String(id), customer, placed, dollars(totalCents)];
      return element('tr', '', ...cells.map((cell) => element('td', '', cell)));
    }),
  );
  byId('open').hidden = false;
}

/** Shows what went wrong, or with no message clears it. */
export function renderProblem(message = ''): void {
  byId('problem').textContent = message;
  byId('problem').hidden = message === '';
}

function bar(cents: number, all: readonly { totalCents: number }[]): HTMLElement {
  const largest = Math.max(1, ...all.map(({ totalCents }) => totalCents));
  const created = element('div', 'bar');
  created.style.setProperty('--share', String(cents / largest));
  return created;
}

function dollars(cents: number, maximumFractionDigits = 2): string {
  const format = { style: 'currency', currency: 'USD', maximumFractionDigits } as const;
  return (cents / 100).toLocaleString('en-US', format);
}

function date(iso: string, format: Intl.DateTimeFormatOptions): string {
  return new Date(iso).toLocaleDateString('en-US', { ...format, timeZone: 'UTC' });
}
