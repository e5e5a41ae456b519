import { Injectable } from '@nestjs/common';
import { McpArgs, McpTool } from 'nestjs-mcp-modules';
import { McpValidationModule } from 'nestjs-mcp-modules/validation';
import { bootError, withApp, type AppSetup } from '../support/app.js';
import { callTool, rpc } from '../support/wire.js';

export const imports = [McpValidationModule.forRoot()];

export async function listed(url: string, name: string) {
  const { result } = await rpc(url, 'tools/list');
  return result.tools.find((tool) => tool.name === name);
}

/** The text of a tool's error, or undefined if the call went through. */
export async function errorOf(url: string, name: string, args: unknown) {
  const { result } = await callTool(url, name, args);
  return result.isError ? (result.content[0].text as string) : undefined;
}

function toolFor(dto, received: unknown[] = []) {
  @Injectable()
  class Tools {
    @McpTool()
    run(@McpArgs(dto) args: object) {
      received.push(args);
    }
  }
  return Tools;
}

export interface DtoTool {
  schema: any;
  logs: string[];
  /** What the method was given. Throws if the call was refused. */
  accept(args: unknown): Promise<any>;
  /** Each "path: message" of the refusal. Throws if the method ran. */
  refuse(args: unknown): Promise<string[]>;
}

/** Serves a tool `run` that takes the DTO. */
export function withDto(dto, use: (tool: DtoTool) => unknown, setup: AppSetup = {}) {
  const received: unknown[] = [];
  const providers = [toolFor(dto, received), ...(setup.providers ?? [])];
  return withApp({ ...setup, imports, providers }, async ({ url, logs }) =>
    use({
      logs,
      schema: (await listed(url, 'run')).inputSchema,
      async accept(args) {
        expect(await errorOf(url, 'run', args)).toBeUndefined();
        return received.pop();
      },
      async refuse(args) {
        const text = await errorOf(url, 'run', args);
        expect(received).toEqual([]);
        return text!.replace(/^run\./, '').split(/, run\.?/);
      },
    }),
  );
}

export function dtoBootError(dto) {
  return bootError({ imports, providers: [toolFor(dto)] });
}
