import type { Client } from '@modelcontextprotocol/client';
import { CLIENTS, connect } from '../support/clients.js';
import { useProcess } from '../support/process.js';
import { CLERK } from './tokens.js';

describe.each(CLIENTS)('the demo, with client %s', (kind) => {
  const demo = useProcess('demo');
  let client: Client;
  beforeAll(async () => void (client = await connect(kind, demo.url, { headers: CLERK })));
  afterAll(() => client.close());

  const call = (name: string, args: Record<string, unknown>): Promise<any> =>
    client.callTool({ name, arguments: args });
  const read = async (uri: string) => {
    const { contents } = await client.readResource({ uri });
    expect(contents).toMatchObject([{ uri, mimeType: 'application/json' }]);
    return JSON.parse((contents[0] as { text: string }).text);
  };
  const rest = async (path: string) => (await fetch(demo.origin + path)).json();

  it('lists what it serves', async () => {
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual([
      'find_orders',
      'create_order',
      'ship_order',
      'refund_order',
      'sales_chart',
      'export_orders',
    ]);
    expect(tools[0]).toMatchObject({
      annotations: { readOnlyHint: true },
      inputSchema: { properties: { status: { enum: expect.arrayContaining(['open']) } } },
    });
    expect((await client.listPrompts()).prompts).toMatchObject([{ name: 'draft_status_email' }]);
    expect((await client.listResources()).resources).toMatchObject([
      { uri: 'products://price-list' },
      { uri: 'ui://order-desk/sales-chart' },
    ]);
    expect((await client.listResourceTemplates()).resourceTemplates).toMatchObject([
      { uriTemplate: 'orders://by-id/{id}' },
    ]);
  });

  it.each([
    [{ customer: 'harbor' }, [1011, 1005, 1001]],
    [{ status: 'refunded' }, [1004]],
    [{ since: '2026-06-02' }, [1012, 1011]],
    [{ customer: 'kiln', status: 'delivered', since: '2026-03-01' }, [1007]],
    [{ customer: 'nobody' }, []],
  ])('finds orders by %j', async (filter, ids) => {
    const { structuredContent, content } = await call('find_orders', filter);
    expect(structuredContent.orders.map((order: any) => order.id)).toEqual(ids);
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
  });

  it('finds what the REST API lists when given no filter', async () => {
    const { orders } = (await call('find_orders', {})).structuredContent;
    expect(orders).toHaveLength(12);
    expect(orders).toEqual(await rest('/orders'));
  });

  it('names a wrong argument', async () => {
    expect(await call('find_orders', { status: 'lost' })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('findOrders.status: ') }],
    });
  });

  it('ships an order once, and the REST API sees it', async () => {
    expect(await rest('/orders/1012')).toMatchObject({ status: 'open' });
    const { structuredContent } = await call('ship_order', { orderId: 1012 });
    expect(structuredContent).toMatchObject({ id: 1012, status: 'shipped' });
    expect(await rest('/orders/1012')).toEqual(structuredContent);
    expect(await call('ship_order', { orderId: 1012 })).toMatchObject({
      isError: true,
      content: [{ text: 'Only an open order can ship, and this one is shipped' }],
    });
  });

  it('gets the prompt', async () => {
    const { messages } = await client.getPrompt({
      name: 'draft_status_email',
      arguments: { customer: 'Summit Cycles' },
    });
    const text = [
      'Write a short, friendly email that tells Summit Cycles where these orders stand:',
      '- Order 1008: delivered',
      '- Order 1004: refunded',
    ].join('\n');
    expect(messages).toEqual([{ role: 'user', content: { type: 'text', text } }]);
  });

  it('refuses the prompt for an unknown customer', async () => {
    await expect(
      client.getPrompt({ name: 'draft_status_email', arguments: { customer: 'H' } }),
    ).rejects.toThrow('No customer has that name');
  });

  it('reads the price list that the REST API serves', async () => {
    const products = await read('products://price-list');
    expect(products).toContainEqual(expect.objectContaining({ sku: 'TAPE', priceCents: 2400 }));
    expect(products).toEqual(await rest('/products'));
  });

  it('reads an order through the template', async () => {
    expect(await read('orders://by-id/1001')).toMatchObject({
      customer: 'Harbor Coffee',
      placedAt: '2026-01-12T00:00:00.000Z',
      lines: [
        { sku: 'BOX-S', quantity: 8 },
        { sku: 'TAPE', quantity: 2 },
      ],
      totalCents: 19_600,
    });
    await expect(read('orders://by-id/9999')).rejects.toMatchObject({
      data: { uri: 'orders://by-id/9999' },
    });
  });

  const prompt = { type: 'ref/prompt', name: 'draft_status_email' } as const;
  const template = { type: 'ref/resource', uri: 'orders://by-id/{id}' } as const;
  it.each([
    ['customer', 'il', prompt, ['Hillside Nursery', 'Kiln Ceramics']],
    ['tone', 'fo', prompt, ['formal']],
    ['id', '101', template, ['1012', '1011', '1010']],
  ])('completes %s from "%s"', async (name, value, ref, values) => {
    const { completion } = await client.complete({ ref, argument: { name, value } });
    expect(completion.values).toEqual(values);
  });
});
