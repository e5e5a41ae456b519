import 'reflect-metadata';
import { runInThisContext } from 'node:vm';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Payload } from '@nestjs/microservices';
import { McpController, McpStrategy, StreamableHttpTransport, Tool } from '@rekog/mcp-nest';
import { reply, TOOLS } from './tools.js';

const methods = TOOLS.map(({ name }) => `${name}(args) { return reply(args); }`);
const Tools = runInThisContext(`(reply) => class Tools { ${methods.join('\n')} }`)(reply);
for (const { name, description, schema } of TOOLS) {
  const descriptor = Object.getOwnPropertyDescriptor(Tools.prototype, name);
  Payload()(Tools.prototype, name, 0);
  Tool({ name, description, parameters: schema })(Tools.prototype, name, descriptor);
}
McpController()(Tools);

class AppModule {}
Module({ controllers: [Tools] })(AppModule);

const transports = [new StreamableHttpTransport()];
const strategy = new McpStrategy({ name: 'bench', version: '1.0.0', transports });
const app = await NestFactory.create(AppModule);
strategy.setHttpAdapter(app.getHttpAdapter());
app.connectMicroservice({ strategy });
await app.startAllMicroservices();
await app.listen(0, '127.0.0.1');
process.send({ port: app.getHttpServer().address().port });
