import { createHash } from 'node:crypto';
import { Injectable, Module, UseGuards, UseInterceptors, type CallHandler } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import {
  McpArg,
  McpArgs,
  McpContributor,
  McpPrompt,
  McpResource,
  McpResourceTemplate,
  McpTool,
  type McpRegistry,
} from 'nestjs-mcp-modules';
import { McpGuardsModule, RequiresScope } from 'nestjs-mcp-modules/guards';
import { McpInventory, McpInventoryModule } from 'nestjs-mcp-modules/inventory';
import { McpObservabilityModule } from 'nestjs-mcp-modules/observability';
import { ADAPTERS, useApp } from '../support/app.js';
import { callTool } from '../support/wire.js';

class Open {
  canActivate() {
    return true;
  }
}
class Everywhere extends Open {}
class AtTheDoor extends Open {}
class Staff extends Open {}
class Owner extends Open {}

class Timing {
  intercept(_context: unknown, next: CallHandler) {
    return next.handle();
  }
}

@Injectable()
class Orders {
  @McpTool({ output: { type: 'object', required: ['ok'] } })
  @RequiresScope('orders:write')
  @UseGuards(Staff, Owner)
  @UseInterceptors(Timing)
  refundOrder(@McpArgs({ type: 'object', properties: { id: { type: 'string' } } }) _args: object) {
    return { ok: true };
  }

  @McpPrompt()
  apology() {
    return 'Sorry';
  }

  @McpResource({ uri: 'orders://policy' })
  policy() {
    return 'None';
  }

  @McpResourceTemplate({ uriTemplate: 'orders://by-id/{id}' })
  order(@McpArg('id') id: string) {
    return id;
  }
}

@McpContributor()
class Extras {
  contribute(registry: McpRegistry) {
    registry.tool({ name: 'extra', handle: () => 'Extra' });
  }
}

@Injectable()
class Review {
  atStartUp: unknown;
  constructor(private readonly inventory: McpInventory) {}

  async onModuleInit() {
    this.atStartUp = await this.inventory.read();
  }
}

@Module({ providers: [Review] })
class ReviewModule {}

const digest = (json: string) => `sha256:${createHash('sha256').update(json).digest('hex')}`;

describe.each(ADAPTERS)('the inventory on %s', (adapter) => {
  const running = useApp({
    adapter,
    mcp: { endpointGuards: [AtTheDoor], callGuards: [Owner] },
    imports: [
      ReviewModule,
      McpInventoryModule.forRoot(),
      McpGuardsModule.forRoot(),
      McpObservabilityModule.forRoot(),
    ],
    providers: [Orders, Extras, { provide: APP_GUARD, useClass: Everywhere }],
  });
  const read = () => running.app.get(McpInventory).read();

  it('lists every handler with its class and method, and the gates', async () => {
    const { handlers, gates } = await read();
    expect(gates).toEqual(['AtTheDoor']);
    expect(handlers.map((each) => [each.kind, each.key, each.className, each.methodName])).toEqual([
      ['tool', 'refund_order', 'Orders', 'refundOrder'],
      ['prompt', 'apology', 'Orders', 'apology'],
      ['resource', 'orders://policy', 'Orders', 'policy'],
      ['resourceTemplate', 'orders://by-id/{id}', 'Orders', 'order'],
      ['tool', 'extra', 'Extras', undefined],
    ]);
  });

  it('gives digests, guards and interceptors', async () => {
    const { handlers } = await read();
    expect(handlers[0]).toEqual({
      kind: 'tool',
      name: 'refund_order',
      key: 'refund_order',
      className: 'Orders',
      methodName: 'refundOrder',
      inputSchemaDigest: digest('{"properties":{"id":{"type":"string"}},"type":"object"}'),
      outputSchemaDigest: digest('{"required":["ok"],"type":"object"}'),
      guards: ['Everywhere', 'Staff', 'RequiresScope(orders:write)'],
      callGuards: ['Owner'],
      interceptors: {
        correlation: ['Correlator'],
        observation: ['Telemetry'],
        audit: ['Auditor'],
        validation: [],
        invocation: [],
      },
      nestInterceptors: ['Timing'],
    });
    expect(handlers.at(-1)).toMatchObject({ guards: ['Everywhere'], callGuards: [] });
  });

  it('is whole when any module reads it at start-up', async () => {
    expect(running.app.get(Review).atStartUp).toEqual(await read());
  });

  it('cannot be changed through what it gives', async () => {
    const report: any = await read();
    const before = JSON.stringify(report);
    const [refund] = report.handlers;
    const { guards, callGuards, nestInterceptors, interceptors } = refund;
    const lists = [guards, callGuards, nestInterceptors, interceptors.audit];
    for (const list of [...lists, report.gates, report.handlers]) list.length = 0;
    expect(JSON.stringify(await read())).toBe(before);
    expect((await callTool(running.url, 'refund_order')).error.code).toBe(-32010);
  });
});
