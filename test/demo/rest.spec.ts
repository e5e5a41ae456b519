import { useProcess } from '../support/process.js';
import { callTool } from '../support/wire.js';
import { CLERK } from './tokens.js';

describe("the demo's REST API", () => {
  const demo = useProcess('demo');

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

  it.each([
    ['GET', '/orders?status=lost', 400],
    ['GET', '/orders/first', 400],
    ['GET', '/orders/9999', 404],
    ['POST', '/orders/1001/ship', 409],
  ])('answers %s %s with %i', async (method, path, status) => {
    expect((await fetch(demo.origin + path, { method, headers: CLERK })).status).toBe(status);
  });
});
