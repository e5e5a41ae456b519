import { createHmac } from 'node:crypto';
import { McpAuditSink } from 'nestjs-mcp-modules/observability';
import { withApp } from '../support/app.js';
import { callTool, ERAS, LEGACY, MODERN, post, rpc } from '../support/wire.js';
import { auditOf, SECRET, shop } from './support.js';

const card = { card: SECRET };

async function callAs(url: string, revision: string, name: string, tool = 'pay') {
  const clientInfo = { name, version: name };
  const params = { name: tool, arguments: card };
  if (revision === MODERN) {
    const _meta = { 'io.modelcontextprotocol/clientInfo': clientInfo };
    return rpc(url, 'tools/call', { ...params, _meta }, { id: name });
  }
  const hello = { protocolVersion: LEGACY, capabilities: {}, clientInfo };
  const opened = await post(url, { jsonrpc: '2.0', id: 0, method: 'initialize', params: hello });
  const headers = { 'mcp-session-id': opened.headers.get('mcp-session-id')! };
  return rpc(url, 'tools/call', params, { revision, headers, id: name });
}

describe.each(ERAS)("a client's own text in %s", (revision) => {
  it("cannot forge a line in Nest's log", () =>
    withApp(
      shop({}, { providers: [], mcp: { secrets: ['s'.repeat(32)] } }),
      async ({ url, logs }) => {
        logs.splice(0);
        await callAs(url, revision, 'a\r\nb\u2028c\u0085d\u001b[2Ke\u202e","outcome":"forbidden');
        expect(logs).toEqual([expect.stringMatching(/^log: \{[ -~\uFFFD]*\} McpAudit$/)]);
        const name = 'a��b�c�d�[2Ke�","outcome":"forbidden';
        expect(JSON.parse(/\{.*\}/.exec(logs[0])![0])).toMatchObject({
          outcome: 'success',
          requestId: name,
          client: { name, version: name },
        });
      },
    ));

  it('is on one line in the correlation too', () =>
    withApp(shop(), async ({ url }) => {
      const { result } = await callAs(url, revision, 'a\nb', 'where_am_i');
      expect(result.structuredContent.correlation).toMatchObject({
        client: 'a�b',
        requestId: 'a�b',
      });
    }));

  it('reaches a sink short and well-formed, so that a database takes it', () =>
    withApp(shop(), async (running) => {
      await callAs(running.url, revision, `😀\ud83d\0${'x'.repeat(1000)}`);
      expect(auditOf(running)[0].requestId).toBe(`😀��${'x'.repeat(252)}`);
    }));
});

describe('the hash of the arguments', () => {
  const argumentsHashKey = 'k'.repeat(32);

  it('is an HMAC of their JSON with sorted keys', () =>
    withApp(shop({ audit: { argumentsHashKey } }), async (running) => {
      await callTool(running.url, 'pay', { card: 'a', cents: 1 });
      await callTool(running.url, 'pay', { cents: 1, card: 'a' }, { revision: LEGACY });
      await callTool(running.url, 'refund', { card: 'b' });
      const hmac = (json: string) =>
        createHmac('sha256', argumentsHashKey).update(json).digest('hex');
      expect(auditOf(running).map((event) => event.argumentsHash)).toEqual(
        ['{"card":"a","cents":1}', '{"card":"a","cents":1}', '{"card":"b"}'].map(hmac),
      );
    }));

  it('is absent without a key', () =>
    withApp(shop(), async (running) => {
      await callTool(running.url, 'pay', card);
      expect(auditOf(running)).toMatchObject([{ argumentsHash: undefined }]);
    }));
});

describe('a sink', () => {
  const withSink = (write: () => unknown) =>
    shop({}, { providers: [{ provide: McpAuditSink, useValue: { write } }] });
  const fail = () => {
    throw new Error('Disk full');
  };

  it.each([
    ['throws', fail],
    ['rejects', () => Promise.resolve().then(fail)],
  ])('that %s costs neither the result nor the event', (_how, write) =>
    withApp(withSink(write), async ({ url, logs }) => {
      logs.splice(0);
      expect((await callTool(url, 'pay', card)).result.content[0].text).toBe(`Charged ${SECRET}`);
      expect(logs).toEqual([expect.stringMatching(/^error: .*"outcome":"success".*Disk full/)]);
    }),
  );

  it('that hangs does not hold up the call', () =>
    withApp(
      withSink(() => new Promise(() => undefined)),
      async ({ url, logs }) => {
        expect((await callTool(url, 'pay', card)).result.content[0].text).toBe(`Charged ${SECRET}`);
        expect(logs.join()).not.toContain('McpAudit');
      },
    ));
});
