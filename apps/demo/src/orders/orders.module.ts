import { Module } from '@nestjs/common';
import { OrdersController } from './orders.controller.js';
import { OrdersPrompts } from './orders.prompts.js';
import { OrdersResources } from './orders.resources.js';
import { OrdersService } from './orders.service.js';
import { OrdersTools } from './orders.tools.js';

@Module({
  controllers: [OrdersController],
  providers: [OrdersService, OrdersTools, OrdersPrompts, OrdersResources],
  exports: [OrdersService],
})
export class OrdersModule {}
