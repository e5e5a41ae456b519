import { Test, type TestingModule } from '@nestjs/testing';
import { createMcpTestClient, type McpTestClient } from 'nestjs-mcp-modules/testing';
import { AppModule } from '../app.module.js';
import type { Order } from './order.js';
import { OrdersService } from './orders.service.js';

const CLERK = { id: 'clerk', scopes: ['orders:write'] };
const VIEWER = { id: 'viewer', scopes: [] };

const failure = (text: unknown) => ({ isError: true, content: [{ type: 'text', text }] });
const orderOf = (line: object) => ({ customer: 'Kiln Ceramics', lines: [line] });

describe.each(['2026-07-28', '2025-11-25'] as const)('the order tools in %s', (revision) => {
  let module: TestingModule;
  let clerk: McpTestClient;
  let viewer: McpTestClient;

  beforeEach(async () => {
    module = await Test.createTestingModule({ imports: [AppModule] }).compile();
    clerk = await createMcpTestClient(module, { revision, user: CLERK, answers: [false, true] });
    viewer = await createMcpTestClient(module, { revision, user: VIEWER });
  });
  afterEach(() => module.close());

  async function find(filter: object) {
    const result = await viewer.callTool<{ orders: Order[] }>('find_orders', filter);
    return result.structuredContent?.orders.map(({ id }) => id);
  }

  it.each([
    [{ customer: 'harbor' }, [1011, 1005, 1001]],
    [{ status: 'refunded' }, [1004]],
    [{ since: '2026-06-02' }, [1012, 1011]],
    [{ customer: 'kiln', status: 'delivered', since: '2026-03-01' }, [1007]],
    [{ customer: 'nobody' }, []],
  ])('find orders by %j', async (filter, ids) => {
    expect(await find(filter)).toEqual(ids);
  });

  it('name a wrong argument', async () => {
    expect(await viewer.callTool('find_orders', { status: 'lost' })).toEqual(
      failure(expect.stringContaining('findOrders.status: ')),
    );
    expect(await clerk.callTool('ship_order', { orderId: -1 })).toEqual(
      failure('shipOrder.orderId: orderId must be a positive number'),
    );
  });

  it('list the DTO as the schema of create_order', async () => {
    const tool = (await clerk.listTools()).find(({ name }) => name === 'create_order');
    expect(tool?.inputSchema).toMatchObject({
      required: ['customer', 'lines'],
      properties: {
        customer: { type: 'string', minLength: 2, maxLength: 60 },
        lines: {
          minItems: 1,
          items: {
            properties: {
              sku: { enum: expect.arrayContaining(['TAPE']) },
              quantity: { type: 'integer', minimum: 1, maximum: 500 },
            },
          },
        },
      },
    });
  });

  it("place the clerk's order at the price list's prices, and the viewer finds it", async () => {
    const order = orderOf({ sku: 'TAPE', quantity: 3, priceCents: 1 });
    const { structuredContent } = await clerk.callTool('create_order', order);
    expect(structuredContent).toMatchObject({ id: 1013, status: 'open', totalCents: 7200 });
    expect(await find({ customer: 'Kiln Ceramics' })).toContain(1013);
  });

  it("refuse an order in the DTO's words", async () => {
    expect(await clerk.callTool('create_order', orderOf({ sku: 'TAPE', quantity: 501 }))).toEqual(
      failure('createOrder.lines[0].quantity: orders of more than 500 need a quote'),
    );
  });

  it('ship an order once', async () => {
    const ship = () => clerk.callTool('ship_order', { orderId: 1012 });
    expect((await ship()).structuredContent).toMatchObject({ id: 1012, status: 'shipped' });
    expect(await ship()).toEqual(failure('Only an open order can ship, and this one is shipped'));
  });

  it('refund only when the clerk agrees, and only once', async () => {
    const refund = () => clerk.callTool('refund_order', { orderId: 1012 });
    expect((await refund()).content).toEqual([{ type: 'text', text: 'Left as it is.' }]);
    expect(module.get(OrdersService).get(1012).status).toBe('open');

    expect((await refund()).structuredContent).toMatchObject({ id: 1012, status: 'refunded' });
    expect(await refund()).toEqual(failure('There is nothing to refund, as the order is refunded'));
    const message = expect.stringMatching(/^Refund \$[\d.]+ to Kiln Ceramics for order 1012\?$/);
    expect(clerk.questions).toMatchObject([{ message }, { message }]);
  });
});
