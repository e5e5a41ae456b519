import type { INestApplication, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';

/** Starts a Nest app on the adapter that ADAPTER names, and tells the harness its port. */
export async function listen(
  module: Type,
  configure?: (app: INestApplication) => void,
): Promise<void> {
  const app =
    process.env.ADAPTER === 'fastify'
      ? await NestFactory.create(
          module,
          new (await import('@nestjs/platform-fastify')).FastifyAdapter(),
        )
      : await NestFactory.create(module);
  configure?.(app);
  await app.listen(0, '127.0.0.1');
  process.send?.({ port: Number(new URL(await app.getUrl()).port) });
}
