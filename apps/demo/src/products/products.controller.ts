import { Controller, Get } from '@nestjs/common';
import { McpResource } from 'nestjs-mcp-modules';
import { PRODUCTS, type Product } from './product.js';

@Controller('products')
export class ProductsController {
  // One more decorator makes an existing route an MCP resource as well.
  @Get()
  @McpResource({
    uri: 'products://price-list',
    description: 'Every product with its price',
    mimeType: 'application/json',
  })
  priceList(): Product[] {
    return Object.values(PRODUCTS);
  }
}
