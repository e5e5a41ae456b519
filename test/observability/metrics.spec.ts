import { withApp } from '../support/app.js';
import { callTool, MODERN, post, rpc } from '../support/wire.js';
import { useMetrics } from './sdk.js';
import { shop } from './support.js';

const collect = useMetrics();

it('records durations in seconds, by the semantic conventions', () =>
  withApp(shop(), async ({ url }) => {
    for (const name of ['pay', 'pay', 'decline']) await callTool(url, name, { card: 'a' });
    const labels = {
      'mcp.method.name': 'tools/call',
      'mcp.protocol.version': MODERN,
      'gen_ai.operation.name': 'execute_tool',
      'network.transport': 'tcp',
      'network.protocol.name': 'http',
    };
    const [{ descriptor, dataPoints }] = await collect();
    expect(descriptor).toMatchObject({ name: 'mcp.server.operation.duration', unit: 's' });
    expect(dataPoints.map(({ attributes, value }: any) => [attributes, value.count])).toEqual([
      [{ ...labels, 'gen_ai.tool.name': 'pay' }, 2],
      [{ ...labels, 'gen_ai.tool.name': 'decline', 'error.type': 'tool_error' }, 1],
    ]);
  }));

const madeUp = (n: number): [string, object][] => [
  ['tools/call', { name: `made-up-${n}` }],
  ['prompts/get', { name: `made-up-${n}` }],
  ['resources/read', { uri: `made-up://${n}` }],
  ['resources/read', { uri: `cards://made-up-${n}` }],
  [`made-up/${n}`, {}],
];

async function tally() {
  const points = (await collect()).flatMap(({ dataPoints }) => dataPoints);
  const calls = points.reduce((sum, { value }) => sum + value.count, 0);
  return { series: points.map(({ attributes }) => attributes), calls };
}

it('gains no series from 10,000 calls to made-up names, methods and URIs', () =>
  withApp(shop({ audit: false }), async ({ url }) => {
    // In batches, which only 2025-03-26 has, so that this takes 100 HTTP requests.
    const send = (round: number) => {
      const calls = Array.from({ length: 20 }, (_, n) => madeUp(round * 20 + n)).flat();
      return post(
        url,
        calls.map(([method, params], id) => ({ jsonrpc: '2.0', id, method, params })),
      );
    };
    await send(0);
    const { series } = await tally();
    for (let round = 1; round <= 100; round++) await send(round);
    expect(await tally()).toEqual({ series, calls: 10_100 });
    expect(series).toHaveLength(5);
    expect(JSON.stringify(series)).not.toContain('made-up');
  }));

it("takes no label from a client's name, id or revision", () =>
  withApp(shop(), async ({ url }) => {
    const clientInfo = { name: 'made-up', version: 'made-up' };
    const _meta = { 'io.modelcontextprotocol/clientInfo': clientInfo };
    for (const [method, params] of madeUp(0)) {
      await rpc(url, method, { ...params, _meta }, { id: 'made-up' });
    }
    const params = { protocolVersion: 'made-up', capabilities: {}, clientInfo };
    await post(url, { jsonrpc: '2.0', id: 0, method: 'initialize', params });
    await rpc(url, 'tools/list', {}, { revision: 'made-up' });
    const { series } = await tally();
    expect(series).toHaveLength(6);
    expect(JSON.stringify(series)).not.toContain('made-up');
  }));
