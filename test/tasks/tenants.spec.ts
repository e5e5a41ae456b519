import {
  Inject,
  Injectable,
  Scope,
  UnauthorizedException,
  UseGuards,
  UseInterceptors,
  type CallHandler,
  type ExecutionContext,
} from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { AsyncLocalStorage } from 'node:async_hooks';
import { McpArg, McpContext, McpTool } from 'nestjs-mcp-modules';
import { McpTask, McpTasksModule, TaskStore, type McpTasksOptions } from 'nestjs-mcp-modules/tasks';
import { map } from 'rxjs';
import { ADAPTERS, startApp, type RunningApp } from '../support/app.js';
import { until } from '../support/events.js';
import { WatchedStore } from './backends.js';
import { gate, tasksAt } from './support.js';

const USERS: Record<string, object> = {
  'token-ann': { sub: 'ann', tenantId: 'north', scope: 'export' },
  'token-bob': { sub: 'bob', tenantId: 'north' },
  'token-other-ann': { sub: 'ann', tenantId: 'south' },
  'token-no-id': { name: 'nameless' },
};
const requestContext = new AsyncLocalStorage<string>();
let revoked: boolean;
let checks: number;
let held: ReturnType<typeof gate>;

@Injectable()
class TokenGuard {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    request.user = USERS[request.headers.authorization];
    if (!request.user) throw new UnauthorizedException();
    checks++;
    return !revoked;
  }
}

@Injectable()
class Stamp {
  intercept(_context: ExecutionContext, next: CallHandler) {
    return next.handle().pipe(map((value) => ({ ...value, stamps: (value.stamps ?? 0) + 1 })));
  }
}

@Injectable()
@UseGuards(TokenGuard)
class Exports {
  @McpTool()
  @McpTask()
  @UseInterceptors(Stamp)
  async whoami(@McpArg('n') _n: number, ctx: McpContext) {
    await held.opened;
    const { principal, request } = ctx;
    return { principal, headers: request.headers, inherited: requestContext.getStore() ?? null };
  }
}

@Injectable({ scope: Scope.REQUEST })
class Region {
  constructor(@Inject(REQUEST) readonly request: any) {}
}

@Injectable()
@UseGuards(TokenGuard)
class RegionalExports {
  constructor(@Inject(Region) private readonly region: Region) {}

  @McpTool()
  @McpTask()
  async where() {
    await held.opened;
    const { headers, user } = this.region.request;
    return { headers, tenant: user.tenantId };
  }
}

describe.each(ADAPTERS)('the owner of a task on %s', (adapter) => {
  let app: RunningApp;
  let store: WatchedStore;
  const as = (user: string, region?: string) =>
    tasksAt(app, { authorization: `token-${user}`, cookie: 'sid=crumb', 'x-region': region });

  async function start(providers: any[] = [Exports], options: McpTasksOptions = {}) {
    [revoked, checks, held, store] = [false, 0, gate(), new WatchedStore()];
    app = await startApp({
      adapter,
      mcp: { shutdownGraceMs: 10 },
      imports: [McpTasksModule.forRootAsync({ useFactory: () => options })],
      providers: [...providers, { provide: TaskStore, useValue: store }],
      configure: (nest) =>
        nest.use((_req: any, _res: any, next: () => void) => requestContext.run('request', next)),
    });
  }
  afterEach(() => app.close());

  it("runs with its principal and interceptors, and none of its request's context", async () => {
    await start();
    held.open();
    const task = await as('ann').settled(await as('ann').start('whoami', { n: 1 }));
    const principal = { id: 'ann', tenant: 'north', scopes: ['export'], roles: [] };
    expect(task.result.structuredContent).toEqual({
      principal: { ...principal, claims: USERS['token-ann'] },
      headers: {},
      inherited: null,
      stamps: 1,
    });
    expect(JSON.stringify(store.writes)).toContain('north');
    expect(JSON.stringify(store.writes)).not.toMatch(/token-|crumb|authorization/);

    const plain = await as('ann').send('tools/call', {
      name: 'whoami',
      arguments: { n: 1 },
      _meta: { 'io.modelcontextprotocol/clientCapabilities': {} },
    });
    expect(plain.result.structuredContent.inherited).toBe('request');
  });

  it('gives each task a scope of its own, whose REQUEST is what was captured', async () => {
    await start([Region, RegionalExports], {
      captureRequest: ({ user, headers }) => ({
        user,
        headers: { 'x-region': headers['x-region'] },
      }),
    });
    const ids = [await as('ann', 'eu').start('where'), await as('other-ann', 'us').start('where')];
    held.open();
    const done = [await as('ann').settled(ids[0]!), await as('other-ann').settled(ids[1]!)];
    expect(done.map(({ result }) => result.structuredContent)).toEqual([
      { tenant: 'north', headers: { 'x-region': 'eu' } },
      { tenant: 'south', headers: { 'x-region': 'us' } },
    ]);
  });

  it('stores nothing for a caller who is denied, has no id or sends bad arguments', async () => {
    await start();
    expect((await as('nobody').call('whoami', { n: 1 })).status).toBe(401);
    expect((await as('no-id').call('whoami', { n: 1 })).error.message).toContain('"principal"');
    expect((await as('ann').call('whoami', { n: 'x' })).result.isError).toBe(true);
    expect(store.writes).toEqual([]);
  });

  it('is the only one who knows of it', async () => {
    await start();
    const taskId = await as('ann').start('whoami', { n: 1 });
    const unknown = await as('ann').cancel(crypto.randomUUID());
    expect(unknown.error.code).toBe(-32602);
    for (const other of [as('bob'), as('other-ann'), as('no-id')]) {
      for (const method of ['tasks/get', 'tasks/update', 'tasks/cancel']) {
        const { status, body } = await other.send(method, { taskId, inputResponses: {} });
        expect([status, body]).toEqual([unknown.status, unknown.body]);
      }
      const stream = await other.listen(taskId);
      expect((await stream.next()).params.notifications).toEqual({});
      await stream.close();
    }
    expect((await as('nobody').cancel(taskId)).status).toBe(401);
    expect((await as('ann').get(taskId)).status).toBe('working');
  });

  it("loses it, and its notices, with the tool's permission", async () => {
    await start();
    const taskId = await as('ann').start('whoami', { n: 1 });
    const stream = await as('ann').listen(taskId);
    await stream.next();
    expect((await stream.next()).params.status).toBe('working');
    await until(() => store.writes.length === 2);
    revoked = true;
    expect((await as('ann').cancel(taskId)).error.code).toBe(-32602);
    const before = checks;
    held.open();
    await until(() => store.writes.at(-1)!.state.status === 'completed' && checks > before);
    const rest = stream.rest();
    await app.close();
    expect((await rest).filter(({ method }) => method)).toEqual([]);
  });
});
