import { Body, Controller, HttpCode, Module, Post } from '@nestjs/common';
import { echoReply, type EchoCall } from './echo.js';
import { listen } from './listen.js';

@Controller('mcp')
class EchoController {
  @Post()
  @HttpCode(200)
  echo(@Body() call: EchoCall): object {
    return echoReply(call);
  }
}

@Module({ controllers: [EchoController] })
class AppModule {}

await listen(AppModule);
