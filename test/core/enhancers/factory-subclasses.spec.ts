import { Scope, SetMetadata, UseGuards, UseInterceptors } from '@nestjs/common';
import { APP_GUARD, REQUEST } from '@nestjs/core';
import { McpArg, McpContext, McpTool } from 'nestjs-mcp-modules';
import { McpGuardsModule, RequiresScope } from 'nestjs-mcp-modules/guards';
import { McpRateLimitModule, RateLimit } from 'nestjs-mcp-modules/rate-limit';
import { McpTask, McpTasksModule } from 'nestjs-mcp-modules/tasks';
import { map } from 'rxjs';
import { useApp, withApp } from '../../support/app.js';
import { rpc } from '../../support/wire.js';
import { answering } from '../../protocol/elicitation/refunds.js';
import { tasksAt, textOf as textOfTask } from '../../tasks/support.js';
import { Throttle, ThrottlerGuard, ThrottlerModule } from '../product/throttler.js';
import { as, DENIED, requestOf, SignInGuard, textOf, toolNames } from './helpers.js';

describe('a request-scoped factory that picks a subclass for each caller', () => {
  const small = { canActivate: (context) => requestOf(context).body.amount < 10 };
  const marking = { intercept: (_, next) => next.handle().pipe(map((text: string) => `${text}!`)) };
  @UseGuards(SignInGuard)
  class Billing {
    @McpTool() @McpTask() pay(@McpArg('amount') amount: number) {
      return `${this.constructor.name} paid ${amount}`;
    }
  }
  @UseGuards(small)
  @UseInterceptors(marking)
  class Trial extends Billing {}
  @RequiresScope('pay')
  class Frozen extends Billing {}
  class Reshaped extends Billing {
    @McpTool() @McpTask() @UseGuards(small) pay(@McpArg('total') amount: number) {
      return `paid ${amount}`;
    }
  }
  const PLANS = { ann: Billing, bob: Trial, cy: Frozen, di: Reshaped };
  const useFactory = (request) => new PLANS[request.user.sub]();
  const app = useApp({
    imports: [
      McpGuardsModule.forRoot(),
      McpTasksModule.forRoot({ captureRequest: ({ user }) => ({ user }) }),
    ],
    providers: [{ provide: Billing, useFactory, inject: [REQUEST], scope: Scope.REQUEST }],
    mcp: { callGuards: [small] },
  });
  const pay = (user: string, amount: number) => textOf(app.url, 'pay', { amount }, as(user));

  it("runs that subclass's call guards and interceptors", async () => {
    expect(await pay('ann', 50)).toBe('Billing paid 50');
    expect(await pay('bob', 5)).toBe('Trial paid 5!');
    expect(await pay('bob', 50)).toBe(DENIED.message);
  });
  it('hides and blocks by its MCP guards', async () => {
    expect(await toolNames(app.url, as('bob'))).toEqual(['pay']);
    expect(await toolNames(app.url, as('cy'))).toEqual([]);
    expect(await pay('cy', 5)).toMatch(/^Forbidden: .*pay/);
  });
  it('runs it as a task', async () => {
    const tasks = tasksAt(app, as('bob').headers);
    expect(textOfTask(await tasks.settled(await tasks.start('pay', { amount: 5 })))).toBe(
      'Trial paid 5!',
    );
  });
  it('does not list one whose arguments differ, and the log says why', async () => {
    expect(await toolNames(app.url, as('di'))).toEqual([]);
    expect(app.logs.join()).toContain('Reshaped changes the arguments');
  });
  it('leaves a factory that throws to fail the call', async () => {
    expect(await toolNames(app.url, as('nobody'))).toEqual(['pay']);
    expect(await pay('nobody', 5)).toMatch(/^Internal error/);
  });
});

describe("@RateLimit on a request-scoped factory's subclass", () => {
  const windowMs = 60_000;
  @UseGuards(SignInGuard)
  @RateLimit({ limit: 3, windowMs })
  class Reports {
    @McpTool() report() {
      return 'done';
    }
    @McpTool() async ask(ctx: McpContext) {
      return String(await ctx.confirm('Sure?'));
    }
  }
  @RateLimit({ limit: 1, windowMs })
  class Trial extends Reports {}
  @RateLimit({ limit: 9, windowMs })
  class Paid extends Reports {}
  const PLANS = { ann: Trial, bob: Paid, cy: Trial };
  const useFactory = (request) => new PLANS[request.user.sub]();
  const app = useApp({
    imports: [McpRateLimitModule.forRoot({ limit: 4, windowMs, concurrency: 1 })],
    providers: [{ provide: Reports, useFactory, inject: [REQUEST], scope: Scope.REQUEST }],
  });
  const report = (user: string) => textOf(app.url, 'report', {}, as(user));

  it('counts calls, and no list', async () => {
    expect(await toolNames(app.url, as('ann'))).toContain('report');
    expect(await report('ann')).toBe('done');
    expect(await report('ann')).toContain('the limit is 1 call in 60 s for this tool');
  });
  it("leaves the class's limit and the module's to count a call once", async () => {
    for (let count = 0; count < 3; count++) expect(await report('bob')).toBe('done');
    expect(await report('bob')).toContain('the limit is 3 calls in 60 s for this tool');
  });
  it('leaves a later round free', async () => {
    const options = { ...as('cy'), capabilities: { elicitation: {} } };
    const ask = (more = {}) => rpc(app.url, 'tools/call', { name: 'ask', ...more }, options);
    const { result } = await ask();
    expect((await ask(answering(result))).result.content[0].text).toBe('true');
    expect((await ask()).result.content[0].text).toContain('the limit is 1 call');
  });
});

describe.each([
  ['request-scoped', Scope.REQUEST],
  ['transient', Scope.TRANSIENT],
])("MCP decorators on the override in a %s factory's subclass", (_, scope) => {
  class Reports {
    @McpTool() report() {
      return 'plain';
    }
  }
  const made = (Made) => ({
    imports: [
      McpGuardsModule.forRoot(),
      McpRateLimitModule.forRoot({ limit: 9, windowMs: 60_000 }),
    ],
    providers: [{ provide: Reports, useFactory: () => new Made(), scope }],
  });

  it('hide and block', () => {
    class Secret extends Reports {
      @RequiresScope('secrets') report() {
        return 'secret';
      }
    }
    return withApp(made(Secret), async ({ url }) => {
      expect(await toolNames(url)).toEqual([]);
      expect(await textOf(url, 'report')).toMatch(/^Forbidden/);
    });
  });
  it('count', () => {
    class Trial extends Reports {
      @RateLimit({ limit: 1, windowMs: 60_000 }) report() {
        return 'trial';
      }
    }
    return withApp(made(Trial), async ({ url }) => {
      expect(await textOf(url, 'report')).toBe('trial');
      expect(await textOf(url, 'report')).toContain('the limit is 1 call');
    });
  });
  it('fail the call on a class that is no subclass', () => {
    class Stranger {
      @RequiresScope('secrets') report() {
        return 'secret';
      }
    }
    return withApp(made(Stranger), async ({ url, logs }) => {
      expect(await textOf(url, 'report')).toMatch(/^Internal error/);
      expect(JSON.stringify(logs)).toContain('Stranger, which stands in for Reports');
    });
  });
});

describe("a counting guard of Nest, and a request-scoped factory's subclass", () => {
  class Quota {
    constructor(private left: number) {}
    canActivate() {
      return this.left-- > 0;
    }
  }
  class Reports {
    @McpTool() report() {
      return 'done';
    }
  }
  @UseGuards(new Quota(100))
  class Metered extends Reports {}
  const made = (provide, Made) => ({ provide, useFactory: () => new Made(), scope: Scope.REQUEST });
  const throttled = (Made) => ({
    imports: [ThrottlerModule.forRoot([{ limit: 100, ttl: 60_000 }])],
    providers: [made(Reports, Made), { provide: APP_GUARD, useClass: ThrottlerGuard }],
  });
  const metered = (Base, Made) => ({
    providers: [made(Base, Made)],
    mcp: { countingGuards: [Quota] },
  });

  @Throttle({ default: { limit: 1, ttl: 60_000 } })
  class Throttled extends Reports {}
  @UseGuards(new Quota(1))
  class Twice extends Metered {}
  @SetMetadata('cost', 10)
  class Dear extends Metered {}
  it.each([
    ['@Throttle', throttled(Throttled)],
    ['a second guard of one class', metered(Metered, Twice)],
    ['metadata that the guard may read', metered(Metered, Dear)],
  ])('refuses one with %s, which would not count', (_, setup) =>
    withApp(setup, async ({ url, logs }) => {
      expect(await toolNames(url)).toEqual([]);
      expect(await textOf(url, 'report')).not.toBe('done');
      expect(logs.join()).toContain('has decorators for a guard that counts');
    }),
  );

  it('serves one with metadata that is not for the throttler', () => {
    @SetMetadata('plan', 'paid')
    class Paid extends Reports {}
    return withApp(throttled(Paid), async ({ url }) => {
      expect(await textOf(url, 'report')).toBe('done');
    });
  });
  it('runs one that only the subclass has', () => {
    @UseGuards(new Quota(1))
    class Trial extends Reports {}
    return withApp(metered(Reports, Trial), async ({ url }) => {
      expect(await textOf(url, 'report')).toBe('done');
      expect(await textOf(url, 'report')).toBe(DENIED.message);
    });
  });
});
