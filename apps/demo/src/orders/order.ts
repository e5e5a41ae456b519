export enum OrderStatus {
  Open = 'open',
  Shipped = 'shipped',
  Delivered = 'delivered',
  Cancelled = 'cancelled',
  Refunded = 'refunded',
}

export interface OrderLine {
  readonly sku: string;
  readonly name: string;
  readonly quantity: number;
  readonly priceCents: number;
}

export interface Order {
  readonly id: number;
  readonly customer: string;
  readonly placedAt: Date;
  readonly lines: readonly OrderLine[];
  readonly totalCents: number;
  status: OrderStatus;
}

export interface OrderFilter {
  /** Any part of the name, in any case. */
  readonly customer?: string;
  readonly status?: OrderStatus;
  readonly since?: Date;
}

export function totalOf(lines: readonly OrderLine[]): number {
  return lines.reduce((sum, line) => sum + line.quantity * line.priceCents, 0);
}
