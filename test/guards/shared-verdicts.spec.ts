import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  Controller,
  Get,
  Post,
  SetMetadata,
  UnauthorizedException,
  type ExecutionContext,
} from '@nestjs/common';
import { APP_GUARD, Reflector } from '@nestjs/core';
import fc from 'fast-check';
import { McpContext, McpExecutionContext, McpTool } from 'nestjs-mcp-modules';
import { McpGuardsModule, RequiresRole } from 'nestjs-mcp-modules/guards';
import { McpRoutesModule } from 'nestjs-mcp-modules/routes';
import { ADAPTERS, withApp, type AppSetup } from '../support/app.js';
import { callTool, post, rpc } from '../support/wire.js';

const reflector = new Reflector();
const requestOf = (context: ExecutionContext) => context.switchToHttp().getRequest();
const metadataOf = (key: string, context: ExecutionContext) =>
  reflector.getAllAndOverride(key, [context.getHandler(), context.getClass()]);
const globally = (...checks: ((context: ExecutionContext) => unknown)[]) =>
  checks.map((canActivate) => ({ provide: APP_GUARD, useValue: { canActivate } }));

/** A class of tools, or of routes that become tools. It has a parent, whose metadata it inherits. */
function declare(name: string, asRoutes: boolean, methods: any[][], ofParent: any[] = []) {
  class Parent {}
  const type = { [name]: class extends Parent {} }[name];
  for (const decorate of ofParent) decorate(Parent);
  for (const [index, decorators] of methods.entries()) {
    const key = `m${index}`;
    const descriptor = { value: { [key]: () => 'ran' }[key], configurable: true, writable: true };
    Object.defineProperty(type.prototype, key, descriptor);
    const own = asRoutes ? (index % 2 ? Post : Get)(key) : McpTool({ name: `${name}_${key}` });
    for (const decorate of [own, ...decorators]) decorate(type.prototype, key, descriptor);
  }
  if (asRoutes) Controller(name)(type);
  return type;
}

function appOf(types: any[], asRoutes: boolean, guards: any[]): AppSetup {
  const imports = [
    McpGuardsModule.forRoot(),
    ...(asRoutes ? [McpRoutesModule.forRoot({ include: types })] : []),
  ];
  return {
    imports,
    controllers: asRoutes ? types : [],
    providers: [...guards, ...(asRoutes ? [] : types)],
  };
}

describe.each([
  ['tools', false],
  ['routes', true],
])('a guard that looks up a session, over 1,000 %s', (_kind, asRoutes) => {
  it('does so once for a list, and for a batch of lists, and for every call', () => {
    let lookUps = 0;
    const session = async (context: ExecutionContext) => {
      if (metadataOf('public', context)) return true;
      const request = requestOf(context);
      lookUps++;
      await nextTurn();
      if (!request.headers.cookie) throw new UnauthorizedException();
      return Boolean((request.user = { id: 'ann', roles: ['clerk'] }));
    };
    const decoratorsOf = (n: number) =>
      [[SetMetadata('public', true)], [RequiresRole('clerk')], [RequiresRole('admin')]][n % 10] ??
      [];
    const types = Array.from({ length: 20 }, (_, n) =>
      declare(
        `c${n}`,
        asRoutes,
        Array.from({ length: 50 }, (_, m) => decoratorsOf(m)),
      ),
    );
    return withApp(appOf(types, asRoutes, globally(session)), async ({ url }) => {
      const headers = { cookie: 'session=1' };
      expect([
        (await rpc(url, 'tools/list', {}, { headers })).result.tools.length,
        lookUps,
      ]).toEqual([900, 1]);
      expect([(await rpc(url, 'tools/list')).result.tools.length, lookUps]).toEqual([100, 2]);
      const batch = [1, 2, 3].map((id) => ({ jsonrpc: '2.0', id, method: 'tools/list' }));
      const { body } = await post(url, batch, { ...headers, 'mcp-protocol-version': '2025-03-26' });
      expect([body.map(({ result }) => result.tools.length), lookUps]).toEqual([
        [900, 900, 900],
        3,
      ]);
      expect((await callTool(url, 'c0_m3')).status).toBe(401);
      expect(lookUps).toBe(4);
    });
  });

  it('does so once for each page, for lists at once, and for a batch that it turns away', () => {
    let lookUps = 0;
    const session = async (context: ExecutionContext) => {
      lookUps++;
      await nextTurn();
      if (!requestOf(context).headers.cookie) throw new UnauthorizedException();
      return true;
    };
    const types = Array.from({ length: 20 }, (_, n) =>
      declare(`c${n}`, asRoutes, Array(50).fill([])),
    );
    const setup = { ...appOf(types, asRoutes, globally(session)), mcp: { pageSize: 400 } };
    return withApp(setup, async ({ url }) => {
      const page = async (cursor?: string) =>
        (await rpc(url, 'tools/list', { cursor }, { headers: { cookie: 'session=1' } })).result;
      const last = await page((await page((await page()).nextCursor)).nextCursor);
      expect([last.tools.length, lookUps]).toEqual([200, 3]);

      const together = await Promise.all([page(), page(), page()]);
      expect([together.map(({ tools }) => tools.length), lookUps]).toEqual([[400, 400, 400], 6]);

      const batch = [1, 2, 3].map((id) => ({ jsonrpc: '2.0', id, method: 'tools/list' }));
      const { text } = await post(url, batch, { 'mcp-protocol-version': '2025-03-26' });
      expect(text).not.toContain('c0_m0');
      expect(lookUps).toBe(7);
    });
  });
});

const store = new AsyncLocalStorage<string>();
const marked = new Set<unknown>();

/** Each goes by something else. Those that write always allow, and a later one reads what they wrote. */
const GUARDS: Record<string, (context: ExecutionContext) => unknown> = {
  metadata: (context) => !metadataOf('tag', context)?.includes('a'),
  ownMetadata: (context) =>
    !Reflect.hasOwnMetadata('tag', context.getClass()) &&
    !Reflect.hasOwnMetadata('tag', context.getHandler()),
  merged: (context) =>
    reflector.getAllAndMerge('tag', [context.getHandler(), context.getClass()]).length !== 2,
  metadataKeys: (context) => !Reflect.getMetadataKeys(context.getHandler()).includes('tag'),
  viaPrototype: (context) =>
    !Reflect.getMetadata('tag', context.getClass().prototype[context.getHandler().name]),
  methodName: (context) => context.getHandler().name !== 'm1',
  className: (context) => context.getClass().name !== 'c0',
  classIdentity: (context) =>
    marked.has(context.getClass()) || Boolean(metadataOf('other', context)),
  methodIdentity: (context) => !marked.has(context.getHandler()),
  toolName: (context) => !McpExecutionContext.from(context)!.handlerName.endsWith('m2'),
  currentName: async () => (await nextTurn(), !McpContext.current()!.handlerName.endsWith('m0')),
  verb: (context) => requestOf(context).method === 'POST',
  throws: (context) =>
    metadataOf('tag', context)?.includes('b') ? Promise.reject(new Error('down')) : true,
  writesUser: async (context) => (
    await nextTurn(),
    (requestOf(context).user = { id: 'ann', roles: ['a'] })
  ),
  writesTag: (context) => ((requestOf(context).tag = metadataOf('tag', context)), true),
  changesUser: async (context) => {
    requestOf(context).user?.roles.push(context.getHandler().name);
    return nextTurn(true);
  },
  entersStore: (context) => (store.enterWith(String(metadataOf('tag', context))), true),
  readsTag: (context) => !requestOf(context).tag?.includes('b'),
  readsUser: (context) => !requestOf(context).user?.roles.includes('m2'),
  readsStore: () => store.getStore() !== 'a',
};

it('lists a handler exactly when it can be called, whatever its guards read and write', async () => {
  const tags = fc.option(fc.subarray(['a', 'b']), { freq: 2 });
  const pairs = [
    ['writesTag', 'readsTag'],
    ['writesUser', 'changesUser', 'readsUser'],
    ['entersStore', 'readsStore'],
  ];
  const scenario = fc.record({
    guards: fc.array(
      fc.oneof(
        fc.constantFrom(...pairs),
        ...Array(3).fill(fc.constantFrom(...Object.keys(GUARDS))),
      ),
      { minLength: 1, maxLength: 3 },
    ),
    classes: fc.array(
      fc.record({
        tags,
        methods: fc.array(fc.record({ tags, needsRole: fc.nat(5) }), {
          minLength: 3,
          maxLength: 4,
        }),
      }),
      { minLength: 2, maxLength: 3 },
    ),
    asRoutes: fc.boolean(),
    adapter: fc.constantFrom(...ADAPTERS),
  });
  const tagged = (given: string[] | null) => (given ? [SetMetadata('tag', given)] : []);
  const partlyHiding = new Set<string>();

  const property = fc.asyncProperty(scenario, ({ guards, classes, asRoutes, adapter }) => {
    const types = classes.map((each, n) => {
      const methods = each.methods.map((method) => [
        ...tagged(method.tags),
        ...(method.needsRole ? [] : [RequiresRole('a')]),
      ]);
      return declare(`c${n}`, asRoutes, methods, tagged(each.tags));
    });
    marked.add(types[1]).add(types[0].prototype['m1']);
    const names = guards.flat() as string[];
    const all = classes.flatMap(({ methods }, n) => methods.map((_, m) => `c${n}_m${m}`));
    return withApp(
      { ...appOf(types, asRoutes, globally(...names.map((name) => GUARDS[name]))), adapter },
      async ({ url }) => {
        const listed = (await rpc(url, 'tools/list')).result.tools.map(({ name }) => name);
        const replies = await Promise.all(all.map((name) => callTool(url, name)));
        expect(listed.sort()).toEqual(
          all.filter((_name, n) => replies[n].result?.content[0].text === 'ran'),
        );
        if (listed.length > 0 && listed.length < all.length)
          for (const name of names) partlyHiding.add(name);
      },
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 150, endOnFailure: true });
  expect([...partlyHiding].sort()).toEqual(Object.keys(GUARDS).sort());
}, 120_000);
