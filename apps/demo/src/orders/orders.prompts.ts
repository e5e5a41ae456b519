import { Inject, Injectable, NotFoundException } from '@nestjs/common';
import { McpArg, McpPrompt } from 'nestjs-mcp-modules';
import { OrdersService } from './orders.service.js';

/** What a user may pick from the client's menu. */
@Injectable()
export class OrdersPrompts {
  constructor(@Inject(OrdersService) private readonly orders: OrdersService) {}

  @McpPrompt({ description: 'Drafts an email that tells a customer where their orders stand' })
  draftStatusEmail(
    @McpArg<OrdersPrompts>('customer', {
      description: "The customer's full name",
      complete: (typed, { provider }) => provider.orders.customers(typed),
    })
    customer: string,
    @McpArg('tone', { enum: ['friendly', 'formal'], default: 'friendly' }) tone: string,
  ): string {
    // A partial match could put another customer's orders in the email.
    const orders = this.orders.find().filter((order) => order.customer === customer);
    if (orders.length === 0) throw new NotFoundException('No customer has that name');
    return [
      `Write a short, ${tone} email that tells ${customer} where these orders stand:`,
      ...orders.map((order) => `- Order ${order.id}: ${order.status}`),
    ].join('\n');
  }
}
