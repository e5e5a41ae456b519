import { withApp } from '../support/app.js';
import { RESOURCE, SERVER_CLIENT } from './issuer.js';
import { orders, useIssuer, whoami } from './orders.js';

const issuer = useIssuer();
afterEach(() => void (issuer().down = false));

describe('introspection at oidc-provider', () => {
  const app = (introspection = SERVER_CLIENT) => orders({ issuer: issuer().url, introspection });

  async function issue(kind: string, fields: object = {}) {
    const { provider } = issuer();
    const client = await provider.Client.find(SERVER_CLIENT.clientId);
    const base = { client, accountId: 'ada', aud: RESOURCE, scope: 'orders:read', expiresIn: 600 };
    const record = new provider[kind]({ ...base, ...fields });
    return { token: (await record.save()) as string, revoke: () => record.destroy() };
  }

  it('takes an opaque token until it is revoked, and JWTs beside it', () =>
    withApp(app(), async ({ url }) => {
      const { token, revoke } = await issue('AccessToken');
      expect((await whoami(url, token)).result.structuredContent).toEqual({
        id: 'ada',
        issuer: issuer().url,
        scopes: ['orders:read'],
      });
      await revoke();
      expect((await whoami(url, token)).status).toBe(401);
      expect((await whoami(url, await issuer().sign())).status).toBe(200);
    }));

  it('names a client that acts for itself', () =>
    withApp(app(), async ({ url }) => {
      const { result } = await whoami(url, (await issue('ClientCredentials')).token);
      expect(result.structuredContent.id).toBe('client:orders-api');
    }));

  it.each([
    ['AccessToken', { aud: 'https://other.example.com' }],
    ['AccessToken', { aud: undefined }],
    ['AccessToken', { jkt: 'thumbprint' }],
    ['RefreshToken', {}],
  ])('refuses a %s with %j', (kind, fields) =>
    withApp(app(), async ({ url }) => {
      expect((await whoami(url, (await issue(kind, fields)).token)).status).toBe(401);
    }),
  );

  it('refuses a kind of token that the issuer will not look at, without an alarm', () =>
    withApp(app(), async ({ url, logs }) => {
      const header = Buffer.from(' {"alg":"RS256"}').toString('base64url');
      expect((await whoami(url, `${header}.e30.c2ln`)).status).toBe(401);
      expect(logs.filter((line) => line.startsWith('error'))).toEqual([]);
    }));

  it('gives 503 while the issuer is down', () =>
    withApp(app(), async ({ url }) => {
      const { token } = await issue('AccessToken');
      for (const down of [false, true, false]) {
        issuer().down = down;
        expect((await whoami(url, token)).status).toBe(down ? 503 : 200);
      }
    }));

  it('gives 503 for a wrong secret, and logs neither it nor the token', () =>
    withApp(app({ ...SERVER_CLIENT, clientSecret: 'mistaken' }), async ({ url, logs }) => {
      const { token } = await issue('AccessToken');
      expect((await whoami(url, token)).status).toBe(503);
      expect(logs.join()).toContain('answered 401');
      expect(logs.join()).not.toMatch(new RegExp(`${token}|mistaken`));
    }));
});

describe("the app's own verifier", () => {
  const app = (verify) => orders({ issuer: issuer().url, verifier: { verify } });

  it('replaces the built-in checks', () =>
    withApp(
      app((token) => (token === 'key-1' ? { sub: 'bo' } : undefined)),
      async ({ url }) => {
        expect((await whoami(url, 'key-1')).result.structuredContent.id).toBe('bo');
        expect((await whoami(url, await issuer().sign())).status).toBe(401);
      },
    ));

  it.each(
    [null, true, 'bo', [], { sub: 'bo', aud: 'other' }, { active: false }, new Error('Bad')].map(
      (claims) => [claims],
    ),
  )('admits nobody by returning %p', (claims) =>
    withApp(
      app(() => claims),
      async ({ url }) => expect((await whoami(url, 'key-1')).status).toBe(401),
    ),
  );

  it('gives 503 by throwing, and what its error holds of credentials is not logged', () =>
    withApp(
      app((token: string) => {
        const cause = new Error(`GET /keys?token=${encodeURIComponent(token)} failed`);
        const error = new Error(`No answer for ${token}`, { cause });
        throw Object.assign(error, { config: { password: 'sesame' } });
      }),
      async ({ url, logs }) => {
        const { status, text } = await whoami(url, 'hush+hush/==');
        expect(status).toBe(503);
        expect(logs.join()).toMatch(/No answer for \[token].*token=\[token] failed/s);
        expect(text + logs.join()).not.toMatch(/hush|sesame/);
      },
    ));
});
