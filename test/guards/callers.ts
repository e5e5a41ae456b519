import type { CanActivate, ExecutionContext } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { McpGuardsModule } from 'nestjs-mcp-modules/guards';
import type { AppSetup } from '../support/app.js';
import { callTool, rpc, type WireOptions } from '../support/wire.js';

class HeaderAuthGuard implements CanActivate {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    const user = request.headers['x-user'];
    if (user) request.user = JSON.parse(user);
    return true;
  }
}

/** An app with McpGuardsModule, whose authentication believes what `as()` sends. */
export function guardedApp({ imports = [], providers = [], ...setup }: AppSetup): AppSetup {
  return {
    ...setup,
    imports: [McpGuardsModule.forRoot(), ...imports],
    providers: [{ provide: APP_GUARD, useClass: HeaderAuthGuard }, ...providers],
  };
}

/** The options of a request by a user with these claims, or by an anonymous caller. */
export function as(claims?: object): WireOptions {
  return { headers: { 'x-user': claims && JSON.stringify({ sub: 'u1', ...claims }) } };
}

/** "allowed" or the error's message, once the list is seen to agree with the call. */
export async function verdict(url: string, tool: string, caller?: WireOptions): Promise<string> {
  const { result, error } = await callTool(url, tool, {}, caller);
  const tools = (await rpc(url, 'tools/list', {}, caller)).result.tools;
  expect(tools.some(({ name }: any) => name === tool)).toBe(!error);
  if (!error) expect(result.isError).toBeFalsy();
  return error ? error.message : 'allowed';
}
