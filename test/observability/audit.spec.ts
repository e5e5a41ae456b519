import { ForbiddenException } from '@nestjs/common';
import { McpRequestInterceptor } from 'nestjs-mcp-modules';
import { McpAuditSink } from 'nestjs-mcp-modules/observability';
import { ACCEPT, answeringClient } from '../support/answering.js';
import { ADAPTERS, useApp, withApp } from '../support/app.js';
import { CLIENTS, connect } from '../support/clients.js';
import { until } from '../support/events.js';
import { callTool, ERAS, MODERN, post, rpc, type WireOptions } from '../support/wire.js';
import { auditOf, MemorySink, runReport, SECRET, shop, Shop, speak, TOKEN } from './support.js';

const ADA = { id: 'ada', issuer: 'https://id.example', tenant: 'acme' };
const card = { card: SECRET };

describe.each(ADAPTERS)('the audit trail on %s', (adapter) => {
  const running = useApp(shop({}, { adapter }));
  const events = () => auditOf(running);
  beforeEach(() => void events().splice(0));

  describe.each(ERAS)('in %s', (revision) => {
    let options: WireOptions;
    beforeAll(async () => void (options = await speak(running.url, revision)));

    it.each([
      ['success', 'tools/call', { name: 'pay', arguments: card }, 'pay'],
      ['success', 'prompts/get', { name: 'thank', arguments: { name: SECRET } }, 'thank'],
      ['success', 'resources/read', { uri: `cards://${SECRET}` }, 'cards://{card}'],
      ['tool_error', 'tools/call', { name: 'decline', arguments: card }, 'decline'],
      ['error', 'tools/call', { name: 'crash', arguments: card }, 'crash'],
      ['forbidden', 'tools/call', { name: 'refund', arguments: card }, 'refund'],
      ['invalid_params', 'tools/call', { name: 'pay', arguments: { cents: SECRET } }, 'pay'],
      ['invalid_params', 'prompts/get', { name: 'thank' }, 'thank'],
    ])('records %s once, with no value or token: %s %j', async (outcome, method, params, key) => {
      await rpc(running.url, method, params, { ...options, id: 7 });
      expect(events()).toMatchObject([
        { outcome, method, revision, requestId: '7', handler: { key }, caller: ADA },
      ]);
      expect(events()[0].durationMs).toBeGreaterThanOrEqual(0);
      expect(JSON.stringify(events())).not.toMatch(new RegExp(`${SECRET}|${TOKEN}`));
    });

    it.each([
      ['tools/call', { name: SECRET }],
      ['tools/call', { name: 'pay', arguments: SECRET }],
      ['prompts/get', { name: SECRET }],
      ['resources/read', { uri: `nothing://${SECRET}` }],
    ])('records %s %j, which reaches no handler', async (method, params) => {
      await rpc(running.url, method, params, options);
      expect(events()).toMatchObject([{ outcome: 'invalid_params', method, handler: undefined }]);
      expect(JSON.stringify(events())).not.toContain(SECRET);
    });

    it('gives the id under which an unexpected error is logged', async () => {
      const { text } = await callTool(running.url, 'crash', card, options);
      const { errorId } = events()[0];
      expect(text).toContain(`error id ${errorId}`);
      expect(running.logs.join()).toContain(`error id ${errorId}`);
    });

    it('records a cancelled call', async () => {
      const tools = running.app.get(Shop);
      tools.waiting = 0;
      const abort = new AbortController();
      const call = callTool(running.url, 'wait', {}, { ...options, id: 9, signal: abort.signal });
      await until(() => tools.waiting);
      if (revision === MODERN) abort.abort();
      else {
        const notice = { method: 'notifications/cancelled', params: { requestId: 9 } };
        await post(running.url, { jsonrpc: '2.0', ...notice }, options.headers);
      }
      await Promise.allSettled([call, until(() => events().length)]);
      expect(events()).toMatchObject([{ outcome: 'cancelled', caller: ADA }]);
    });

    it('leaves lists out', async () => {
      expect((await rpc(running.url, 'tools/list', {}, options)).result.tools).not.toEqual([]);
      expect(events()).toEqual([]);
    });
  });

  it.each(CLIENTS)('records each request of a call with a question, from %s', async (kind) => {
    const client = await connect(kind, running.url, {
      client: answeringClient(kind, () => ACCEPT),
    });
    await client.callTool({ name: 'ask' }).finally(() => client.close());
    const outcomes = kind.includes(MODERN) ? ['input_required', 'success'] : ['success'];
    const from = { client: { name: 'test-client', version: '1.0.0' }, caller: undefined };
    expect(events()).toMatchObject(outcomes.map((outcome) => ({ outcome, ...from })));
  });

  it('records the start of a task and its run', async () => {
    await runReport(running.url, { fail: true });
    expect(events()).toHaveLength(2);
    expect(Object.fromEntries(events().map((event) => [event.transport, event]))).toMatchObject({
      http: { outcome: 'success', caller: ADA },
      detached: { outcome: 'tool_error', caller: ADA },
    });
  });
});

describe.each(ERAS)('refusals in %s', (revision) => {
  it('records a concealed denial as what it is', () =>
    withApp(shop({}, { mcp: { denials: 'conceal' } }), async (running) => {
      const { error } = await callTool(
        running.url,
        'refund',
        {},
        await speak(running.url, revision),
      );
      expect(error.message).toBe('Unknown tool "refund"');
      expect(auditOf(running)).toMatchObject([
        { outcome: 'forbidden', handler: { name: 'refund' }, caller: ADA },
      ]);
    }));

  it('does not count a kind of handler that the server lacks as its own error', () =>
    withApp(
      { ...shop(), providers: [{ provide: McpAuditSink, useClass: MemorySink }] },
      async (running) => {
        await rpc(running.url, 'prompts/get', { name: 'thank' }, { revision });
        expect(auditOf(running)).toMatchObject([{ outcome: 'invalid_params' }]);
      },
    ));

  it("records a denial by the app's request interceptor as one", () => {
    @McpRequestInterceptor()
    class Closed {
      intercept(): never {
        throw new ForbiddenException();
      }
    }
    const providers = [Closed, { provide: McpAuditSink, useClass: MemorySink }];
    return withApp(shop({}, { providers }), async (running) => {
      expect((await callTool(running.url, 'pay', card, { revision })).error.code).toBe(-32010);
      expect(auditOf(running)).toMatchObject([{ outcome: 'forbidden' }]);
    });
  });
});
