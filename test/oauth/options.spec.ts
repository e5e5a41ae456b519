import { McpGuardsModule } from 'nestjs-mcp-modules/guards';
import { McpOAuthModule } from 'nestjs-mcp-modules/oauth';
import { bootError, withApp } from '../support/app.js';
import { RESOURCE, SERVER_CLIENT } from './issuer.js';
import { orders, OrderTools, useIssuer, whoami } from './orders.js';

const issuer = useIssuer();
const verifier = { verify: () => undefined };

describe('the options of McpOAuthModule', () => {
  it.each<[object, string]>([
    [{ issuer: undefined }, '"issuer" must be an https URL'],
    [{ issuer: 'http://login.example.com' }, '"issuer" must be an https URL'],
    [{ issuer: 'https://user:sesame@login.example.com' }, '"issuer" can have no'],
    [{ issuer: 'https://login.example.com\n' }, '"issuer" can have no'],
    [{ resource: '/mcp' }, '"resource" must be an https URL'],
    [{ resource: `${RESOURCE}#top` }, '"resource" can have no'],
    [{ resource: `${RESOURCE}/:id` }, 'the path of "resource"'],
    [{ jwksUri: 'http://login.example.com/keys' }, '"jwksUri" must be an https URL'],
    [{ audience: [] }, '"audience"'],
    [{ audience: 7 }, '"audience"'],
    [{ audiance: 'api' }, 'audiance'],
    [{ scopes: 'read' }, 'arrays of names'],
    [{ scopes: ['read write'] }, 'arrays of names'],
    [{ impliedScopes: { admin: 'read' } }, 'arrays of names'],
    [{ introspection: { clientId: 'api' } }, 'needs "clientId" and "clientSecret"'],
    [{ verifier: () => undefined }, '"verifier" must be an object'],
    [{ verifier: null }, '"verifier" must be an object'],
    [{ verifier, introspection: SERVER_CLIENT }, '"verifier" replaces'],
  ])('stop the boot for %j', async (options, cause) => {
    const message = await bootError(orders({ issuer: issuer().url, ...options }));
    expect(message).toContain('McpOAuthModule');
    expect(message).toContain(cause);
    expect(message).not.toContain('sesame');
  });

  it('can come from a factory, and name another audience', () => {
    const useFactory = async () => ({ issuer: issuer().url, resource: RESOURCE, audience: 'api' });
    const imports = [McpOAuthModule.forRootAsync({ useFactory }), McpGuardsModule.forRoot()];
    return withApp({ imports, providers: [OrderTools] }, async ({ url }) => {
      expect((await whoami(url, await issuer().sign({ aud: 'api' }))).status).toBe(200);
      expect((await whoami(url, await issuer().sign())).status).toBe(401);
    });
  });
});
