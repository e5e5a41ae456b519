import { CLIENTS, connect } from '../support/clients.js';
import { useProcess } from '../support/process.js';
import { callTool, post, rpc } from '../support/wire.js';
import { STRANGER, VIEWER } from './tokens.js';

describe('access to the demo', () => {
  const demo = useProcess('demo');
  const readOnlyTools = [
    { name: 'find_orders' },
    { name: 'sales_chart' },
    { name: 'export_orders' },
  ];
  const order = { customer: 'Harbor Coffee', lines: [{ sku: 'TAPE', quantity: 1 }] };

  it.each(CLIENTS)('client %s reads with no token', async (kind) => {
    const client = await connect(kind, demo.url);
    try {
      expect((await client.listTools()).tools).toMatchObject(readOnlyTools);
      const found: any = await client.callTool({ name: 'find_orders', arguments: {} });
      expect(found.structuredContent.orders).toHaveLength(12);
      expect((await client.listPrompts()).prompts).toHaveLength(1);
      expect((await client.readResource({ uri: 'orders://by-id/1001' })).contents).toHaveLength(1);
    } finally {
      await client.close();
    }
  });

  it.each([
    ['an anonymous caller', {}, 401],
    ['the viewer', VIEWER, 403],
  ])('%s changes nothing, over MCP or REST', async (_who, headers, status) => {
    const orders = async () => (await fetch(`${demo.origin}/orders`)).json();
    const before = await orders();
    const error = { code: -32010, message: 'Forbidden: missing scope orders:write' };

    expect((await rpc(demo.url, 'tools/list', {}, { headers })).result.tools).toMatchObject(
      readOnlyTools,
    );
    expect((await callTool(demo.url, 'create_order', order, { headers })).error).toEqual(error);
    expect((await callTool(demo.url, 'ship_order', { orderId: 1012 }, { headers })).error).toEqual(
      error,
    );
    expect((await post(`${demo.origin}/orders`, order, headers)).status).toBe(status);
    expect((await post(`${demo.origin}/orders/1012/ship`, {}, headers)).status).toBe(status);
    expect(await orders()).toEqual(before);
  });

  it('refuses an unknown token', async () => {
    expect((await rpc(demo.url, 'server/discover', {}, { headers: STRANGER })).status).toBe(401);
    expect((await fetch(`${demo.origin}/orders`, { headers: STRANGER })).status).toBe(401);
  });
});
