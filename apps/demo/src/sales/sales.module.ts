import { Module } from '@nestjs/common';
import { OrdersModule } from '../orders/orders.module.js';
import { SalesTools } from './sales.tools.js';

@Module({ imports: [OrdersModule], providers: [SalesTools] })
export class SalesModule {}
