import { useProcess } from '../support/process.js';
import { callTool, post, rpc } from '../support/wire.js';
import { CLERK } from './tokens.js';

describe("the demo's validation", () => {
  const demo = useProcess('demo');
  const call = async (name: string, args: object) =>
    (await callTool(demo.url, name, args, { headers: CLERK })).result;
  const postOrder = (order: object) => post(`${demo.origin}/orders`, order, CLERK);
  const orderOf = (line: object) => ({ customer: 'Kiln Ceramics', lines: [line] });

  it('lists the DTO as the schema of create_order', async () => {
    const { tools } = (await rpc(demo.url, 'tools/list', {}, { headers: CLERK })).result;
    expect(tools.find(({ name }: any) => name === 'create_order').inputSchema).toMatchObject({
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

  it("places orders through the tool and the route, at the price list's prices", async () => {
    const order = orderOf({ sku: 'TAPE', quantity: 3, priceCents: 1 });
    const placed = { customer: 'Kiln Ceramics', status: 'open', totalCents: 7200 };
    const { structuredContent } = await call('create_order', order);
    expect(structuredContent).toMatchObject({ id: 1013, ...placed });
    expect(await (await fetch(`${demo.origin}/orders/1013`)).json()).toEqual(structuredContent);
    expect(await postOrder(order)).toMatchObject({ status: 201, body: { id: 1014, ...placed } });
  });

  it("refuses in the DTO's words on both", async () => {
    const order = orderOf({ sku: 'TAPE', quantity: 501 });
    const message = 'orders of more than 500 need a quote';
    expect(await call('create_order', order)).toMatchObject({
      isError: true,
      content: [{ text: `createOrder.lines[0].quantity: ${message}` }],
    });
    expect(await postOrder(order)).toMatchObject({
      status: 400,
      text: expect.stringContaining(message),
    });
  });

  it('enforces @Valid on a parameter', async () => {
    expect(await call('ship_order', { orderId: -1 })).toMatchObject({
      isError: true,
      content: [{ text: 'shipOrder.orderId: orderId must be a positive number' }],
    });
  });
});
