// An app on the built package. It closes when its input ends, and must then exit by itself.
import 'reflect-metadata';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { McpContext, McpModule, McpTool } from 'nestjs-mcp-modules';
import { McpRedisModule } from 'nestjs-mcp-modules/redis';
import { McpTask, McpTasksModule } from 'nestjs-mcp-modules/tasks';

const { url, tasks } = JSON.parse(process.argv[2]);

class Jobs {
  async held() {
    console.log('running');
    await once(McpContext.current().signal, 'abort');
  }
}
Reflect.decorate([McpTool(), McpTask()], Jobs.prototype, 'held', {
  ...Object.getOwnPropertyDescriptor(Jobs.prototype, 'held'),
});

class AppModule {}
Module({
  imports: [
    McpModule.forRoot({ secrets: ['a secret that every replica is given'], shutdownGraceMs: 500 }),
    McpRedisModule.forRoot({ url, timeoutMs: 500 }),
    ...(tasks ? [McpTasksModule.forRoot()] : []),
  ],
  providers: tasks ? [Jobs] : [],
})(AppModule);

const app = await NestFactory.create(AppModule, { logger: false });
await app.listen(0, '127.0.0.1');
const files = Object.keys(createRequire(import.meta.url).cache);
const bullmq = files.some((file) => /node_modules.bullmq/.test(file));
console.log(JSON.stringify({ url: `${await app.getUrl()}/mcp`, bullmq }));

await once(process.stdin.resume(), 'end');
console.log('closing');
await app.close();
console.log('closed');
