import { Module } from '@nestjs/common';
import { OrdersModule } from '../orders/orders.module.js';
import { ExportsTools } from './exports.tools.js';
import { OrderArchive } from './order-archive.js';

@Module({ imports: [OrdersModule], providers: [OrderArchive, ExportsTools] })
export class ExportsModule {}
