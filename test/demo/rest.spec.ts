import { useProcess } from '../support/process.js';
import { callTool, post } from '../support/wire.js';
import { CLERK, STRANGER, VIEWER } from './tokens.js';

describe("the demo's REST API", () => {
  const demo = useProcess('demo');

  const orders = async () => (await fetch(`${demo.origin}/orders`)).json();
  const orderOf = (line: object) => ({ customer: 'Kiln Ceramics', lines: [line] });

  it('filters by status', async () => {
    const response = await fetch(`${demo.origin}/orders?status=cancelled`);
    expect(await response.json()).toMatchObject([{ id: 1006 }]);
  });

  it('ships an order, and the tools see it', async () => {
    const response = await fetch(`${demo.origin}/orders/1011/ship`, {
      method: 'POST',
      headers: CLERK,
    });
    expect(response.status).toBe(200);
    const { result } = await callTool(demo.url, 'find_orders', { status: 'open' });
    expect(result.structuredContent.orders).toMatchObject([{ id: 1012 }]);
  });

  it("places an order at the price list's prices", async () => {
    const order = orderOf({ sku: 'TAPE', quantity: 3, priceCents: 1 });
    expect(await post(`${demo.origin}/orders`, order, CLERK)).toMatchObject({
      status: 201,
      body: { id: 1013, customer: 'Kiln Ceramics', status: 'open', totalCents: 7200 },
    });
  });

  it("refuses an order in the DTO's words", async () => {
    const order = orderOf({ sku: 'TAPE', quantity: 501 });
    expect(await post(`${demo.origin}/orders`, order, CLERK)).toMatchObject({
      status: 400,
      text: expect.stringContaining('orders of more than 500 need a quote'),
    });
  });

  it.each([
    ['an anonymous caller', {}, 401],
    ['the viewer', VIEWER, 403],
  ])('lets %s change nothing', async (_who, headers, status) => {
    const before = await orders();
    const order = orderOf({ sku: 'TAPE', quantity: 1 });
    expect((await post(`${demo.origin}/orders`, order, headers)).status).toBe(status);
    expect((await post(`${demo.origin}/orders/1012/ship`, {}, headers)).status).toBe(status);
    expect(await orders()).toEqual(before);
  });

  it('refuses an unknown token', async () => {
    expect((await fetch(`${demo.origin}/orders`, { headers: STRANGER })).status).toBe(401);
  });

  it.each([
    ['GET', '/orders?status=lost', 400],
    ['GET', '/orders/first', 400],
    ['GET', '/orders/9999', 404],
    ['POST', '/orders/1001/ship', 409],
  ])('answers %s %s with %i', async (method, path, status) => {
    expect((await fetch(demo.origin + path, { method, headers: CLERK })).status).toBe(status);
  });
});
