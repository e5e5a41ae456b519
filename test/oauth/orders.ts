import { Injectable } from '@nestjs/common';
import { McpContext, McpTool } from 'nestjs-mcp-modules';
import { McpGuardsModule, RequiresRole, RequiresScope } from 'nestjs-mcp-modules/guards';
import { McpOAuthModule, type McpOAuthOptions } from 'nestjs-mcp-modules/oauth';
import type { AppSetup } from '../support/app.js';
import { callTool } from '../support/wire.js';
import { RESOURCE, startIssuer, type Issuer } from './issuer.js';

export const METADATA =
  'resource_metadata="https://api.example.com/.well-known/oauth-protected-resource/mcp"';

@Injectable()
export class OrderTools {
  @McpTool({ description: 'Names the caller' })
  whoami(ctx: McpContext) {
    const { id, issuer, scopes } = ctx.principal!;
    return { id, issuer, scopes };
  }

  @McpTool({ description: 'Refunds an order' })
  @RequiresScope('orders:read', 'orders:write')
  refund() {
    return 'Refunded';
  }

  @McpTool({ description: 'Closes the shop' })
  @RequiresRole('owner')
  closeShop() {
    return 'Closed';
  }
}

export function orders(options: Partial<McpOAuthOptions>, setup: AppSetup = {}): AppSetup {
  const oauth = McpOAuthModule.forRoot({ resource: RESOURCE, ...options } as McpOAuthOptions);
  return {
    ...setup,
    imports: [oauth, McpGuardsModule.forRoot(), ...(setup.imports ?? [])],
    providers: [OrderTools, ...(setup.providers ?? [])],
  };
}

/** Starts an issuer for the enclosing `describe`. */
export function useIssuer(): () => Issuer {
  let issuer: Issuer;
  beforeAll(async () => void (issuer = await startIssuer()));
  afterAll(() => issuer.close());
  return () => issuer;
}

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

export const whoami = (url: string, token: string) =>
  callTool(url, 'whoami', {}, { headers: bearer(token) });

export const challengeOf = (reply: { status: number; headers: Headers }) => [
  reply.status,
  reply.headers.get('www-authenticate'),
];
