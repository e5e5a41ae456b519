import { ADAPTERS, withApp } from '../support/app.js';
import { callTool, ERAS } from '../support/wire.js';
import { bearer, challengeOf, METADATA, orders, useIssuer, whoami } from './orders.js';

const issuer = useIssuer();

describe.each(ADAPTERS.flatMap((adapter) => ERAS.map((era) => [adapter, era] as const)))(
  'a denial on %s in %s',
  (adapter, revision) => {
    const call = async (url: string, name: string) =>
      callTool(url, name, {}, { revision, headers: bearer(await issuer().sign()) });

    it('is a challenge for all the scopes needed, if scopes would help', () =>
      withApp(orders({ issuer: issuer().url }, { adapter }), async ({ url }) => {
        expect(challengeOf(await call(url, 'refund'))).toEqual([
          403,
          `Bearer error="insufficient_scope", scope="orders:read orders:write", ${METADATA}`,
        ]);
        const byRole = await call(url, 'close_shop');
        expect([byRole.error.code, challengeOf(byRole)[1]]).toEqual([-32010, null]);
      }));

    it('looks like a missing tool if concealed', () =>
      withApp(
        orders({ issuer: issuer().url }, { adapter, mcp: { denials: 'conceal' } }),
        async ({ url }) => {
          const [hidden, missing] = [await call(url, 'refund'), await call(url, 'absent')];
          expect(challengeOf(hidden)).toEqual([missing.status, null]);
          expect(hidden.text.replaceAll('refund', 'absent')).toBe(missing.text);
        },
      ));
  },
);

describe('impliedScopes', () => {
  const impliedScopes = {
    admin: ['orders:write'],
    'orders:write': ['orders:read', 'admin2'],
    admin2: ['orders:write'],
  };
  const all = ['admin', 'orders:write', 'orders:read', 'admin2'];

  it.each([
    [{ scope: 'admin' }, all, 200],
    [{ scope: undefined, scp: ['admin'] }, all, 200],
    [{ scope: 'orders:read constructor' }, ['orders:read', 'constructor'], 403],
    [{ scope: undefined, scp: ['not admin'] }, [], 403],
    [{ scope: undefined }, [], 403],
  ])('turns %j into %j', (claims, scopes, status) =>
    withApp(orders({ issuer: issuer().url, impliedScopes }), async ({ url }) => {
      const token = await issuer().sign(claims);
      expect((await whoami(url, token)).result.structuredContent.scopes).toEqual(scopes);
      expect((await callTool(url, 'refund', {}, { headers: bearer(token) })).status).toBe(status);
    }),
  );
});
