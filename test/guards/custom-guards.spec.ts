import { Inject, Injectable, Module, Scope, UnauthorizedException } from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { allow, deny, McpTool, type McpContext, type McpGuard } from 'nestjs-mcp-modules';
import { McpGuardsModule, UseMcpGuards } from 'nestjs-mcp-modules/guards';
import { ADAPTERS, withApp } from '../support/app.js';
import { callTool, rpc } from '../support/wire.js';
import { as, guardedApp, verdict } from './callers.js';

function toolBehind(...guards: Parameters<typeof UseMcpGuards>) {
  class Tools {
    @McpTool() @UseMcpGuards(...guards) run() {}
  }
  return Tools;
}

@Injectable()
class Plans {
  isPaid(tenant?: string) {
    return Promise.resolve(tenant === 'paid');
  }
}

@Injectable()
class PaidPlanGuard implements McpGuard {
  constructor(@Inject(Plans) private readonly plans: Plans) {}
  async check({ principal }: McpContext) {
    return (await this.plans.isPaid(principal?.tenant)) ? allow() : deny('needs a paid plan');
  }
}

@Injectable({ scope: Scope.REQUEST })
class Tenant {
  constructor(@Inject(REQUEST) private readonly request: any) {}
  get id() {
    return this.request.user?.tenantId;
  }
}

@Injectable()
class TenantGuard implements McpGuard {
  constructor(@Inject(Tenant) private readonly tenant: Tenant) {}
  async check() {
    await new Promise(setImmediate);
    return this.tenant.id === 'paid' ? allow() : deny(`not for ${this.tenant.id}`);
  }
}

describe('a guard class', () => {
  it.each([
    ['is a provider', [PaidPlanGuard]],
    ['is no provider', []],
  ])("is injected from the handler's module when it %s", (_title, guard) => {
    @Module({ providers: [toolBehind(PaidPlanGuard), Plans, ...guard] })
    class Feature {}
    return withApp(guardedApp({ imports: [Feature] }), async ({ url, logs }) => {
      expect(await verdict(url, 'run', as({ tenantId: 'paid' }))).toBe('allowed');
      expect(await verdict(url, 'run', as({}))).toBe('Forbidden: needs a paid plan');
      expect(logs.join('\n')).toContain('PaidPlanGuard: run');
    });
  });

  it('can be replaced through its provider, and logs go by its own name', () => {
    const useValue = { name: 'Maintenance', check: () => deny('closed') };
    const providers = [toolBehind(PaidPlanGuard), { provide: PaidPlanGuard, useValue }];
    return withApp(guardedApp({ providers }), async ({ url, logs }) => {
      expect(await verdict(url, 'run')).toBe('Forbidden: closed');
      expect(logs.join('\n')).toContain('Maintenance: run');
    });
  });

  it.each(ADAPTERS)('that is request-scoped sees only its own request, on %s', (adapter) => {
    const providers = [toolBehind(TenantGuard), TenantGuard, Tenant];
    return withApp(guardedApp({ adapter, providers }), async ({ url }) => {
      const tenants = Array.from({ length: 30 }, (_, n) => (n % 3 ? `t${n}` : 'paid'));
      expect(
        await Promise.all(tenants.map((tenantId) => verdict(url, 'run', as({ tenantId })))),
      ).toEqual(tenants.map((id) => (id === 'paid' ? 'allowed' : `Forbidden: not for ${id}`)));
    });
  });
});

describe('guards', () => {
  function recording(ran: string[], name: string, decision = allow()): McpGuard {
    return { check: () => (ran.push(name), decision) };
  }

  it('run as written, the class first, up to the first denial', () => {
    const ran: string[] = [];
    @UseMcpGuards(recording(ran, 'class'))
    class Tools {
      @UseMcpGuards(recording(ran, 'a'), recording(ran, 'b'))
      @UseMcpGuards(recording(ran, 'c', deny('third')), recording(ran, 'd', deny('fourth')))
      @McpTool()
      run() {
        ran.push('method');
      }
    }
    return withApp(guardedApp({ providers: [Tools] }), async ({ url }) => {
      expect((await callTool(url, 'run')).error.message).toBe('Forbidden: third');
      expect(ran).toEqual(['class', 'a', 'b', 'c']);
    });
  });

  it('are not asked by initialize or server/discover', () => {
    const ran: string[] = [];
    const providers = [toolBehind(recording(ran, 'guard', deny('no')))];
    return withApp(guardedApp({ providers }), async ({ url }) => {
      const revision = '2025-11-25';
      const clientInfo = { name: 'client', version: '1' };
      const hello = { protocolVersion: revision, capabilities: {}, clientInfo };
      expect((await rpc(url, 'initialize', hello, { revision })).result).toBeDefined();
      expect((await rpc(url, 'server/discover')).result).toBeDefined();
      expect(ran).toEqual([]);
    });
  });

  it('run once, however many modules import McpGuardsModule', () => {
    const ran: string[] = [];
    @Module({ imports: [McpGuardsModule.forRoot()], providers: [toolBehind(recording(ran, 'a'))] })
    class Feature {}
    return withApp(guardedApp({ imports: [Feature, McpGuardsModule] }), async ({ url }) => {
      await callTool(url, 'run');
      expect(ran).toEqual(['a']);
    });
  });

  it('are the very objects that were given, even with placeholders in use', () => {
    const gate = {
      reason: 'closed by ${operator}',
      open: true,
      check() {
        return this.open ? allow() : deny(this.reason);
      },
    };
    const setup = guardedApp({ providers: [toolBehind(gate)], mcp: { placeholders: () => 'x' } });
    return withApp(setup, async ({ url }) => {
      expect(await verdict(url, 'run')).toBe('allowed');
      gate.open = false;
      expect(await verdict(url, 'run')).toBe('Forbidden: closed by ${operator}');
    });
  });

  it('deny when they throw, and only the log has the error', () => {
    const providers = [toolBehind({ check: () => Promise.reject(new Error('db is down')) })];
    return withApp(guardedApp({ providers }), async ({ url, logs }) => {
      const id = /^Forbidden: the access check failed \(error id (.+)\)$/.exec(
        await verdict(url, 'run'),
      );
      expect(logs.find((line) => line.includes(id![1]!))).toContain('db is down');
    });
  });

  it('ask for a login by throwing UnauthorizedException', () => {
    const providers = [toolBehind({ check: () => Promise.reject(new UnauthorizedException()) })];
    return withApp(guardedApp({ providers }), async ({ url }) => {
      expect(await callTool(url, 'run')).toMatchObject({ status: 401, error: { code: -32010 } });
      expect((await rpc(url, 'tools/list')).status).toBe(401);
    });
  });
});
