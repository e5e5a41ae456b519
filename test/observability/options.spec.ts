import { McpObservabilityModule } from 'nestjs-mcp-modules/observability';
import { bootError, withApp } from '../support/app.js';
import { callTool } from '../support/wire.js';
import { useMetrics, useTracing } from './sdk.js';
import { auditOf, shop } from './support.js';

const spans = useTracing();
const collect = useMetrics();

it.each(['correlation', 'telemetry', 'audit'])('switches off %s alone', (part) =>
  withApp(shop({ [part]: false }), async (running) => {
    const { result } = await callTool(running.url, 'where_am_i');
    await callTool(running.url, 'unknown');
    expect(result.structuredContent.correlation === null).toBe(part === 'correlation');
    expect(spans()).toHaveLength(part === 'telemetry' ? 0 : 2);
    expect(await collect()).toHaveLength(part === 'telemetry' ? 0 : 1);
    expect(auditOf(running)).toHaveLength(part === 'audit' ? 0 : 2);
  }),
);

it('takes its options from a factory', () => {
  const useFactory = () => Promise.resolve({ audit: { argumentsHashKey: 'k'.repeat(32) } });
  const setup = shop();
  setup.imports![0] = McpObservabilityModule.forRootAsync({ useFactory });
  return withApp(setup, async (running) => {
    await callTool(running.url, 'where_am_i');
    expect(auditOf(running)[0].argumentsHash).toMatch(/^[0-9a-f]{64}$/);
  });
});

it.each([
  [{ tracing: false }, '"tracing" is not an option'],
  [{ audit: { hashKey: 'k' } }, '"hashKey" is not an option'],
  [{ audit: { argumentsHashKey: 'short' } }, '32 characters or more'],
  [{ telemetry: 'false' }, '"telemetry" must be true or false'],
  [{ correlation: 0 }, '"correlation" must be true or false'],
  [{ audit: null }, '"audit" must be true, false or an object'],
])('stops the boot for %j', async (options, message) => {
  const error = await bootError(shop(options as never));
  expect(error).toContain('McpObservabilityModule');
  expect(error).toContain(message);
});
