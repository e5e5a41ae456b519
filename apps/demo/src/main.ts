import { Logger } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module.js';

async function bootstrap(): Promise<void> {
  const app = await NestFactory.create(AppModule);
  await app.listen(process.env.PORT ?? 3000, '127.0.0.1');

  const origin = await app.getUrl();
  const logger = new Logger('OrderDesk');
  logger.log(`REST API: ${origin}/orders and ${origin}/products`);
  logger.log(`MCP endpoint: ${origin}/mcp`);
}
await bootstrap();
