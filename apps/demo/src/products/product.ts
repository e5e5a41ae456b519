export interface Product {
  readonly sku: string;
  readonly name: string;
  readonly priceCents: number;
}

export const PRODUCTS = {
  smallBoxes: { sku: 'BOX-S', name: 'Small boxes, pack of 25', priceCents: 1850 },
  largeBoxes: { sku: 'BOX-L', name: 'Large boxes, pack of 25', priceCents: 4200 },
  tape: { sku: 'TAPE', name: 'Paper tape, 6 rolls', priceCents: 2400 },
  labels: { sku: 'LABEL', name: 'Shipping labels, roll of 500', priceCents: 1275 },
  wrap: { sku: 'WRAP', name: 'Honeycomb wrap, 100 m', priceCents: 5600 },
} satisfies Record<string, Product>;
