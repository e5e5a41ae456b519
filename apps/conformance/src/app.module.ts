import { Module } from '@nestjs/common';
import { McpModule } from 'nestjs-mcp-modules';
import { McpTasksModule } from 'nestjs-mcp-modules/tasks';
import { NotificationHandlers } from './notifications/notification.handlers.js';
import { ContentPrompts } from './prompts/content.prompts.js';
import { QuestionTools } from './questions/question.tools.js';
import { RoundHandlers } from './questions/round.handlers.js';
import { ContentResources } from './resources/content.resources.js';
import { TaskTools } from './tasks/task.tools.js';
import { ContentTools } from './tools/content.tools.js';
import { HeaderTools } from './tools/header.tools.js';
import { JsonSchemaTools } from './tools/json-schema.tools.js';

/** The server that the official conformance suite expects. The suite fixes its names and texts. */
@Module({
  imports: [
    McpModule.forRoot({ name: 'conformance-fixture', version: '1.0.0' }),
    McpTasksModule.forRoot(),
  ],
  providers: [
    ContentTools,
    HeaderTools,
    JsonSchemaTools,
    ContentPrompts,
    ContentResources,
    QuestionTools,
    RoundHandlers,
    NotificationHandlers,
    TaskTools,
  ],
})
export class AppModule {}
