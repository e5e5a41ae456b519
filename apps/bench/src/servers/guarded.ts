import { Injectable, Module } from '@nestjs/common';
import { IsString, MinLength } from 'class-validator';
import { McpArgs, McpModule, McpTool } from 'nestjs-mcp-modules';
import { McpGuardsModule, RequiresScope } from 'nestjs-mcp-modules/guards';
import { McpObservabilityModule } from 'nestjs-mcp-modules/observability';
import { McpValidationModule } from 'nestjs-mcp-modules/validation';
import { otherHandlers } from './handlers.js';
import { listen } from './listen.js';

class EchoDto {
  @IsString() @MinLength(1) text!: string;
}

@Injectable()
@RequiresScope('shop:read')
class EchoTool {
  @McpTool({ description: 'Returns its text' })
  echo(@McpArgs() { text }: EchoDto): string {
    return text;
  }
}

const others = otherHandlers();
RequiresScope('shop:read')(others);

@Module({
  imports: [
    McpModule.forRoot(),
    McpValidationModule.forRoot(),
    McpGuardsModule.forRoot(),
    McpObservabilityModule.forRoot(
      process.env.OBSERVE === 'all' ? {} : { correlation: false, telemetry: false },
    ),
  ],
  providers: [EchoTool, others],
})
class AppModule {}

await listen(AppModule, (app) => {
  // Stands in for the app's authentication, whose cost is not the library's.
  app.use((request: { user?: object }, _response: unknown, next: () => void) => {
    request.user = { sub: 'bench', scope: 'shop:read shop:write' };
    next();
  });
});
