import { withApp } from '../support/app.js';
import { newKey } from './issuer.js';
import { orders, useIssuer, whoami } from './orders.js';

const issuer = useIssuer();
const statusOf = async (url: string, token: string) => (await whoami(url, token)).status;
afterEach(() => void (issuer().down = false));

describe("the issuer's keys", () => {
  it.each([false, true])('give 503 until the issuer is back (jwksUri: %s)', async (direct) => {
    issuer().down = true;
    const jwksUri = direct ? `${issuer().url}/jwks` : undefined;
    await withApp(orders({ issuer: issuer().url, jwksUri }), async ({ url, logs }) => {
      const token = await issuer().sign();
      const { status, headers, text } = await whoami(url, token);
      expect([status, headers.get('retry-after')]).toEqual([503, '5']);
      expect(text).not.toContain(issuer().url);
      expect(logs.join()).toContain('could not be verified');
      expect(text + logs.join()).not.toContain(token);
      issuer().down = false;
      expect(await statusOf(url, token)).toBe(200);
    });
  });

  it('are kept, so that a short outage goes unnoticed', () =>
    withApp(orders({ issuer: issuer().url }), async ({ url }) => {
      expect(await statusOf(url, await issuer().sign())).toBe(200);
      issuer().down = true;
      expect(await statusOf(url, await issuer().sign({ sub: 'bo' }))).toBe(200);
      expect(await statusOf(url, await issuer().sign({}, newKey()))).toBe(503);
    }));

  it('are fetched again after a rotation, which retires the old one', () =>
    withApp(orders({ issuer: issuer().url }), async ({ url }) => {
      const [old, next] = [await issuer().sign(), newKey()];
      expect(await statusOf(url, old)).toBe(200);
      issuer().rotate(next);
      expect(await statusOf(url, await issuer().sign())).toBe(200);
      expect(await statusOf(url, old)).toBe(401);
    }));

  it('are each tried for a token that names none', () =>
    withApp(orders({ issuer: issuer().url }), async ({ url }) => {
      const [first, second] = [newKey(), newKey()];
      issuer().rotate(first, second);
      const unnamed = ({ privateKey }, claims = {}) => issuer().sign(claims, { privateKey });
      expect(await statusOf(url, await unnamed(second))).toBe(200);
      expect(await statusOf(url, await unnamed(second, { exp: 1 }))).toBe(401);
      expect(await statusOf(url, await unnamed(newKey()))).toBe(401);
    }));

  it('are not taken from metadata that names another issuer', () =>
    withApp(orders({ issuer: `${issuer().url}/` }), async ({ url, logs }) => {
      expect(await statusOf(url, await issuer().sign({ iss: `${issuer().url}/` }))).toBe(503);
      expect(logs.join()).toContain(`is of the issuer "${issuer().url}"`);
    }));
});
