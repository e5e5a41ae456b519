import { Module } from '@nestjs/common';
import { McpModule } from 'nestjs-mcp-modules';
import { EchoTool, otherHandlers } from './handlers.js';
import { listen } from './listen.js';

@Module({ imports: [McpModule.forRoot()], providers: [EchoTool, otherHandlers()] })
class AppModule {}

await listen(AppModule);
