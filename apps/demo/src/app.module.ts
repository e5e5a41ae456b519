import { Module } from '@nestjs/common';
import { McpModule } from 'nestjs-mcp-modules';
import { OrdersModule } from './orders/orders.module.js';
import { ProductsModule } from './products/products.module.js';

@Module({
  imports: [
    McpModule.forRoot({
      name: 'order-desk',
      title: 'Order desk',
      version: '1.0.0',
      instructions:
        'The orders of a packaging wholesaler. Start with find_orders. Amounts are in US cents.',
    }),
    OrdersModule,
    ProductsModule,
  ],
})
export class AppModule {}
