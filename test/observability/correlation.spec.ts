import { Injectable } from '@nestjs/common';
import { McpArg, McpTool } from 'nestjs-mcp-modules';
import { McpCorrelation, McpObservabilityModule } from 'nestjs-mcp-modules/observability';
import { pino } from 'pino';
import { withApp } from '../support/app.js';
import { CLIENTS, connect } from '../support/clients.js';
import { until } from '../support/events.js';
import { callTool, LEGACY, MODERN } from '../support/wire.js';
import { auditOf, runReport, shop } from './support.js';

it.each(CLIENTS)("puts each call's own fields in pino's lines, for %s", (kind) => {
  const lines: any[] = [];
  const logger = pino(
    { mixin: () => ({ mcp: McpCorrelation.current() }) },
    { write: (line) => void lines.push(JSON.parse(line)) },
  );

  @Injectable()
  class Tools {
    private arrived = 0;

    @McpTool()
    async meet(@McpArg('who') who: string) {
      logger.info({ who }, 'before');
      this.arrived++;
      await until(() => this.arrived === 2);
      logger.info({ who }, 'after');
    }
  }

  return withApp(
    { imports: [McpObservabilityModule.forRoot()], providers: [Tools] },
    async ({ url }) => {
      const client = await connect(kind, url);
      await Promise.all(
        ['a', 'b'].map((who) => client.callTool({ name: 'meet', arguments: { who } })),
      );
      await client.close();
      logger.info('outside');

      const [a, b] = ['a', 'b'].map((who) =>
        lines.filter((line) => line.who === who).map(({ mcp }) => mcp),
      );
      expect(a[0]).toEqual({
        callId: expect.any(String),
        requestId: expect.any(String),
        handler: 'meet',
        client: 'test-client',
        revision: kind.includes(MODERN) ? MODERN : LEGACY,
      });
      expect([a[1], b[1]]).toEqual([a[0], b[0]]);
      expect(a[0].callId).not.toBe(b[0].callId);
      expect(a[0].requestId).not.toBe(b[0].requestId);
      expect(lines.at(-1)).not.toHaveProperty('mcp');
    },
  );
});

it('shares its call id with the audit event, also in a task', () =>
  withApp(shop(), async (running) => {
    const { result } = await callTool(running.url, 'where_am_i');
    expect(result.structuredContent.correlation.callId).toBe(auditOf(running)[0].callId);

    const task = await runReport(running.url);
    const run = auditOf(running).find(({ transport }) => transport === 'detached')!;
    expect(task.result.structuredContent.correlation).toMatchObject({
      handler: 'report',
      callId: run.callId,
      requestId: run.requestId,
    });
    // For an anonymous caller, a task's id is all that protects it.
    expect(JSON.stringify(auditOf(running))).not.toContain(task.taskId);
  }));
