import { SignJWT, UnsecuredJWT } from 'jose';
import { ADAPTERS, startApp, type RunningApp } from '../support/app.js';
import { ERAS, post, rpc } from '../support/wire.js';
import { newKey, RESOURCE } from './issuer.js';
import { bearer, challengeOf, METADATA, orders, useIssuer, whoami } from './orders.js';

const issuer = useIssuer();
const now = () => Math.floor(Date.now() / 1000);
const stranger = newKey();

function signedWithPublicKey() {
  const { kid, publicKey } = issuer().key;
  const secret = Buffer.from(publicKey.export({ type: 'spki', format: 'pem' }));
  return new SignJWT(issuer().claims()).setProtectedHeader({ alg: 'HS256', kid }).sign(secret);
}

describe.each(ADAPTERS)('bearer tokens on %s', (adapter) => {
  let server: RunningApp;
  beforeAll(async () => {
    server = await startApp(orders({ issuer: issuer().url }, { adapter }));
  });
  afterAll(() => server.close());

  it.each([RESOURCE, ['other', RESOURCE]].map((aud) => [aud]))('takes one for %j', async (aud) => {
    const { result } = await whoami(server.url, await issuer().sign({ aud }));
    expect(result.structuredContent).toMatchObject({ id: 'ada', issuer: issuer().url });
  });

  it.each<[string, () => string | Promise<string>]>([
    ['another audience', () => issuer().sign({ aud: `${RESOURCE}/other` })],
    ['no audience', () => issuer().sign({ aud: undefined })],
    ['another issuer', () => issuer().sign({ iss: 'https://other.example.com' })],
    ['an expiry in the past', () => issuer().sign({ exp: now() - 60 })],
    ['no expiry', () => issuer().sign({ exp: undefined })],
    ['a start in the future', () => issuer().sign({ nbf: now() + 600 })],
    ['alg: none', () => new UnsecuredJWT(issuer().claims()).encode()],
    ['HS256 under the public key', signedWithPublicKey],
    ["another's signature", () => issuer().sign({}, { ...stranger, kid: issuer().key.kid })],
    ['a binding to a key', () => issuer().sign({ cnf: { jkt: 'thumbprint' } })],
    ['no structure', () => 'opaque-and-unknown'],
    ['a broken header', () => 'eyNotJson.e30.c2ln'],
  ])('refuses one with %s, and repeats it nowhere', async (_case, make) => {
    const token = await make();
    const reply = await whoami(server.url, token);
    expect(challengeOf(reply)).toEqual([401, `Bearer error="invalid_token", ${METADATA}`]);
    expect([reply.text, ...reply.headers, ...server.logs].join()).not.toContain(token);
  });

  it('refuses a good one in the query, even beside the header', async () => {
    const token = await issuer().sign();
    const url = `${server.url}?access_token=${token}`;
    const [alone, both] = [await rpc(url, 'tools/list'), await whoami(url, token)];
    expect(challengeOf(alone)).toEqual([401, `Bearer ${METADATA}`]);
    expect(challengeOf(both)).toEqual([400, `Bearer error="invalid_request", ${METADATA}`]);
    expect([alone.text, both.text, ...server.logs].join()).not.toContain(token);
  });

  it.each([
    ['Basic YTpi', 401],
    ['Bearer', 400],
    ['Bearer one two', 400],
  ])('answers the header "%s" with %d', async (authorization, status) => {
    const reply = await rpc(server.url, 'tools/list', {}, { headers: { authorization } });
    expect(challengeOf(reply)).toEqual([status, expect.stringContaining(METADATA)]);
  });

  it.each(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'])('challenges %s', async (method) => {
    const reply = await fetch(server.url, { method, headers: { accept: 'text/event-stream' } });
    expect(challengeOf(reply)).toEqual([401, `Bearer ${METADATA}`]);
  });

  it.each(ERAS)('challenges every message of %s', async (revision) => {
    for (const method of ['initialize', 'server/discover', 'ping', 'tools/list', 'made/up']) {
      const reply = await rpc(server.url, method, {}, { revision });
      expect(challengeOf(reply)).toEqual([401, `Bearer ${METADATA}`]);
    }
  });

  it('says nothing of the body until the token is good', async () => {
    expect((await post(server.url, '{')).status).toBe(401);
    expect((await post(server.url, '{', bearer(await issuer().sign()))).status).toBe(400);
  });
});
