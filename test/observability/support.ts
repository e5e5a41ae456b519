import { Injectable, UseGuards, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { trace } from '@opentelemetry/api';
import {
  McpArg,
  McpContext,
  McpPrompt,
  McpResourceTemplate,
  McpTool,
  McpToolError,
} from 'nestjs-mcp-modules';
import { McpGuardsModule, RequiresScope } from 'nestjs-mcp-modules/guards';
import {
  McpAuditSink,
  McpCorrelation,
  McpObservabilityModule,
  type McpAuditEvent,
  type McpObservabilityOptions,
} from 'nestjs-mcp-modules/observability';
import { McpTask, McpTasksModule } from 'nestjs-mcp-modules/tasks';
import type { AppSetup, RunningApp } from '../support/app.js';
import { openSession, until } from '../support/events.js';
import { callTool, MODERN, rpc, type WireOptions } from '../support/wire.js';

export const TOKEN = 'token-of-ada';
export const SIGNED_IN = { authorization: `Bearer ${TOKEN}` };
export const SECRET = 'card-4111';

@Injectable()
export class SignIn implements CanActivate {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    if (request.headers.authorization === SIGNED_IN.authorization) {
      request.user = { sub: 'ada', iss: 'https://id.example', tid: 'acme', token: TOKEN };
    }
    return true;
  }
}

@Injectable()
@UseGuards(SignIn)
export class Shop {
  waiting = 0;

  @McpTool()
  pay(@McpArg('card') card: string, @McpArg('cents', { optional: true }) _cents?: number) {
    trace.getTracer('shop').startSpan('charge').end();
    return `Charged ${card}`;
  }

  @McpTool()
  decline(@McpArg('card') card: string) {
    throw new McpToolError(`${card} is declined`);
  }

  @McpTool()
  crash(@McpArg('card') card: string) {
    throw new Error(`No row for ${card}`);
  }

  @McpTool()
  @RequiresScope('admin')
  refund() {
    return 'Refunded';
  }

  @McpTool()
  async ask(ctx: McpContext) {
    return String(await ctx.confirm('Sure?'));
  }

  @McpTool()
  wait() {
    this.waiting++;
    return new Promise(() => undefined);
  }

  @McpTool()
  whereAmI() {
    return { correlation: McpCorrelation.current() ?? null };
  }

  @McpTool()
  @McpTask()
  async report(@McpArg('fail', { optional: true }) fail: boolean, ctx: McpContext) {
    await Promise.resolve();
    trace.getTracer('shop').startSpan('query').end();
    if (fail) throw new McpToolError('No data');
    return { caller: ctx.principal?.id, correlation: McpCorrelation.current() };
  }

  @McpPrompt()
  thank(@McpArg('name') name: string) {
    return `Thank ${name}`;
  }

  @McpResourceTemplate({ uriTemplate: 'cards://{card}' })
  card(@McpArg('card') card: string) {
    return card;
  }
}

export class MemorySink extends McpAuditSink {
  readonly events: McpAuditEvent[] = [];

  write(event: McpAuditEvent) {
    this.events.push(event);
  }
}

export function shop(options?: McpObservabilityOptions, setup: AppSetup = {}): AppSetup {
  const { providers = [{ provide: McpAuditSink, useClass: MemorySink }] } = setup;
  return {
    ...setup,
    imports: [
      McpObservabilityModule.forRoot(options),
      McpGuardsModule.forRoot(),
      McpTasksModule.forRoot(),
    ],
    providers: [Shop, ...providers],
  };
}

export function auditOf({ app }: RunningApp) {
  return app.get<MemorySink>(McpAuditSink).events;
}

/** The options with which a signed-in client speaks a revision. */
export async function speak(url: string, revision: string): Promise<WireOptions> {
  const options = { revision, headers: SIGNED_IN };
  return revision === MODERN ? options : openSession(url, options);
}

/** Starts `report` as a task, and gives its final state. */
export async function runReport(url: string, args: object = {}) {
  const capabilities = { extensions: { 'io.modelcontextprotocol/tasks': {} } };
  const options = { capabilities, headers: SIGNED_IN };
  const { taskId } = (await callTool(url, 'report', args, options)).result;
  const get = async () => (await rpc(url, 'tasks/get', { taskId }, options)).result;
  await until(async () => (await get()).status !== 'working');
  return get();
}
