import { McpArg, McpPrompt, McpResource, McpResourceTemplate, McpTool } from 'nestjs-mcp-modules';
import { allow, deny } from 'nestjs-mcp-modules';
import { RequiresRole, RequiresScope, UseMcpGuards } from 'nestjs-mcp-modules/guards';
import { ADAPTERS, useApp } from '../support/app.js';
import { CLIENTS, connect } from '../support/clients.js';
import { callTool, ERAS, rpc } from '../support/wire.js';
import { as, guardedApp } from './callers.js';

const none = () => undefined;
const key = () => McpArg('key', { enum: ['gold'] });

function vault(OnClass: any, OnMethod: any) {
  @OnClass
  class Vault {
    @McpTool() @OnMethod tool(@key() key: string) {
      return key;
    }
    @OnMethod @McpPrompt() prompt(@key() key: string) {
      return key;
    }
    @McpResource({ uri: 'ledger://all' }) @OnMethod resource() {
      return 'gold';
    }
    @OnMethod @McpResourceTemplate({ uriTemplate: 'vault://{key}' }) template(@key() key: string) {
      return key;
    }
  }
  return Vault;
}

class Lobby {
  @McpTool()
  @McpPrompt()
  @McpResource({ uri: 'lobby://desk' })
  @McpResourceTemplate({ uriTemplate: 'door://{n}' })
  open() {
    return 'open';
  }
}

const KINDS = [
  ['tool', 'tools/list', 'tools', 'tools/call', { name: 'tool', arguments: { key: 'gold' } }],
  [
    'prompt',
    'prompts/list',
    'prompts',
    'prompts/get',
    { name: 'prompt', arguments: { key: 'gold' } },
  ],
  ['resource', 'resources/list', 'resources', 'resources/read', { uri: 'ledger://all' }],
  [
    'template',
    'resources/templates/list',
    'resourceTemplates',
    'resources/read',
    { uri: 'vault://gold' },
  ],
] as const;
const COMPLETIONS = [
  { type: 'ref/prompt', name: 'prompt' },
  { type: 'ref/resource', uri: 'vault://{key}' },
].map((ref) => ({ ref, argument: { name: 'key', value: '' } }));

const insider = as({ scope: 'vault', roles: ['keeper'], tenantId: 'bank' });
const outsider = as({ scope: 'lobby', roles: ['guest'], tenantId: 'shop' });
const bankOnly = UseMcpGuards({
  check: ({ principal }) => (principal?.tenant === 'bank' ? allow() : deny('not of the bank')),
});

describe.each([
  ['@RequiresScope', RequiresScope('vault'), 'missing scope vault'],
  ['@RequiresRole', RequiresRole('keeper'), 'needs the role keeper'],
  ['@UseMcpGuards', bankOnly, 'not of the bank'],
])('%s', (_name, decorator, reason) => {
  describe.each([
    ['a class', vault(decorator, none)],
    ['a method', vault(none, decorator)],
  ])('on %s', (_place, Vault) => {
    const app = useApp(guardedApp({ providers: [Vault, Lobby] }));

    it.each(KINDS)('hides and refuses a %s', async (name, list, field, method, params) => {
      for (const caller of [as(), outsider]) {
        const listed = await rpc(app.url, list, {}, caller);
        expect(listed.result).toMatchObject({ [field]: [{ name: 'open' }], cacheScope: 'private' });
        expect(listed.text).not.toContain(reason);
        for (const revision of ERAS) {
          const { status, body } = await rpc(app.url, method, params, { ...caller, revision });
          const error = { code: -32010, message: `Forbidden: ${reason}` };
          expect({ status, body }).toEqual({ status: 200, body: { jsonrpc: '2.0', id: 1, error } });
        }
      }
      const { result } = await rpc(app.url, list, {}, insider);
      expect(result[field]).toMatchObject([{ name }, { name: 'open' }]);
      expect((await rpc(app.url, method, params, insider)).text).toContain('"text":"gold"');
    });

    it.each(COMPLETIONS)('decides the completion of $ref.type', async (params) => {
      const denied = await rpc(app.url, 'completion/complete', params, outsider);
      expect(denied.error).toEqual({ code: -32602, message: expect.stringMatching(/^Unknown/) });
      const { result } = await rpc(app.url, 'completion/complete', params, insider);
      expect(result.completion.values).toEqual(['gold']);
    });

    it('comes before validation', async () => {
      const wrong = { key: 'lead' };
      expect((await callTool(app.url, 'tool', wrong, outsider)).error.code).toBe(-32010);
      expect((await callTool(app.url, 'tool', wrong, insider)).result.isError).toBe(true);
    });
  });
});

describe.each(ADAPTERS)('on %s', (adapter) => {
  const providers = [vault(RequiresScope('vault'), none), Lobby];
  const app = useApp(guardedApp({ adapter, providers }));
  const concealing = useApp(guardedApp({ adapter, providers, mcp: { denials: 'conceal' } }));
  const without = useApp(guardedApp({ adapter, providers: [Lobby] }));

  it.each(CLIENTS)('client %s connects whatever the guards say', async (kind) => {
    const client = await connect(kind, app.url);
    try {
      expect((await client.listTools()).tools).toMatchObject([{ name: 'open' }]);
      await expect(client.callTool({ name: 'tool' })).rejects.toMatchObject({
        code: -32010,
        message: expect.stringContaining('Forbidden: missing scope vault'),
      });
    } finally {
      await client.close();
    }
  });

  it.each(KINDS)('a concealed %s is one that does not exist', async (...row) => {
    const [, , , method, params] = row;
    for (const revision of ERAS) {
      const caller = { ...outsider, revision };
      const { status, text } = await rpc(without.url, method, params, caller);
      expect(await rpc(concealing.url, method, params, caller)).toMatchObject({ status, text });
    }
    expect((await rpc(concealing.url, method, params, insider)).text).toContain('"text":"gold"');
  });
});
