import { OrderStatus } from '../orders/order.js';
import { salesReport } from './sales-report.js';

const order = (day: string, customer: string, totalCents: number, status = OrderStatus.Open) => ({
  id: 1,
  placedAt: new Date(day),
  lines: [],
  customer,
  totalCents,
  status,
});

describe('salesReport', () => {
  it('keeps a month with no sales, and leaves out what was cancelled or refunded', () => {
    const report = salesReport([
      order('2026-01-31', 'Kiln Ceramics', 100),
      order('2025-12-15', 'Kiln Ceramics', 900, OrderStatus.Refunded),
      order('2025-11-30', 'Harbor Coffee', 300),
      order('2025-10-01', 'Harbor Coffee', 900, OrderStatus.Cancelled),
    ]);
    expect(report).toEqual({
      totalCents: 400,
      orderCount: 2,
      months: [
        { month: '2025-11', totalCents: 300 },
        { month: '2025-12', totalCents: 0 },
        { month: '2026-01', totalCents: 100 },
      ],
      topCustomers: [
        { customer: 'Harbor Coffee', totalCents: 300 },
        { customer: 'Kiln Ceramics', totalCents: 100 },
      ],
    });
  });

  it('is empty with no orders', () => {
    expect(salesReport([])).toEqual({ totalCents: 0, orderCount: 0, months: [], topCustomers: [] });
  });
});
