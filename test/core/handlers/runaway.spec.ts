// What one handler or one input must not be able to do to a call, or to the process.
import { jest } from '@jest/globals';
import { Injectable, UseGuards, UseInterceptors } from '@nestjs/common';
import { Type } from 'class-transformer';
import {
  ArrayMaxSize,
  IsOptional,
  IsString,
  Matches,
  MaxLength,
  Validate,
  ValidateIf,
  ValidateNested,
  ValidatorConstraint,
} from 'class-validator';
import { McpArg, McpArgs, McpContext, McpPrompt, McpStore, McpTool } from 'nestjs-mcp-modules';
import { McpTask, McpTasksModule } from 'nestjs-mcp-modules/tasks';
import { createMcpTestClient } from 'nestjs-mcp-modules/testing';
import { McpValidationModule } from 'nestjs-mcp-modules/validation';
import { NEVER, finalize, tap } from 'rxjs';
import { useApp, withApp } from '../../support/app.js';
import { CLIENTS, connect } from '../../support/clients.js';
import { until } from '../../support/events.js';
import { callTool, LEGACY, post, rpc } from '../../support/wire.js';

const PATTERN = '^\\S+@\\S+\\.\\S+$';
const checked = jest.fn(() => true);
const subscribed = jest.fn();
const unsubscribed = jest.fn();

function throwRevoked(): never {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  throw proxy as Error;
}

@ValidatorConstraint()
class Counted {
  validate = checked;
}

const made = jest.fn();

class Line {
  constructor() {
    made();
  }
  @Validate(Counted) sku!: string;
}

class Order {
  @Matches(new RegExp(PATTERN)) @Validate(Counted) @MaxLength(10) email: string = 'a@b.c';
  @ArrayMaxSize(2) @ValidateNested() @Type(() => Line) lines: Line[] = [];
}

class Basket {
  @ValidateNested() @Type(() => Order) order!: Order;
}

class Draft {
  @ValidateIf(() => false) @ArrayMaxSize(2) @ValidateNested() @Type(() => Line) lines!: Line[];
}

class Names {
  @IsString() one!: string;
  @IsOptional() @IsString() two?: string;
  @IsOptional() @IsString() three?: string;
  @IsOptional() @IsString() four?: string;
}

@Injectable()
class Tools {
  @McpTool() basket(@McpArgs() _basket: Basket) {}
  @McpTool() draft(@McpArgs() { lines }: Draft) {
    return String(lines.length);
  }
  @McpTool() names(@McpArgs() _names: Names) {
    return 'ran';
  }
  @McpTool() schema(
    @McpArg('email', { type: { type: 'string', pattern: PATTERN, maxLength: 10 } }) _email: string,
  ) {}
  @McpTool() dto(@McpArgs() _order: Order) {}
  @McpTool({ timeoutMs: 20 }) endless() {
    return NEVER.pipe(finalize(unsubscribed));
  }
  @McpTool() abandoned() {
    return NEVER.pipe(tap({ subscribe: subscribed, unsubscribe: unsubscribed }));
  }
  @McpTool() revoked() {
    throwRevoked();
  }
  @McpTool() @UseGuards({ canActivate: throwRevoked }) revokedInGuard() {}
  @McpTool() @UseInterceptors({ intercept: throwRevoked }) revokedInInterceptor() {}
  @McpPrompt() revokedInCompletion(
    @McpArg('a', { type: String, complete: throwRevoked }) _a: string,
  ) {}
  @McpTool() busy(ctx: McpContext) {
    for (let n = 0; n < 40_000; n++) ctx.progress(n, { message: 'x'.repeat(100) });
    return 'finished';
  }
  @McpTool() chatty(ctx: McpContext) {
    for (let n = 0; n < 40_000; n++) ctx.log('error', 'x'.repeat(100));
    return 'finished';
  }
  @McpTool() cyclic(ctx: McpContext) {
    const data: any = {};
    ctx.log('error', (data.self = data));
    return 'finished';
  }
}

describe('a handler', () => {
  const app = useApp({ imports: [McpValidationModule.forRoot()], providers: [Tools] });
  const textOf = async (name: string, args = {}) =>
    (await callTool(app.url, name, args)).result.content[0].text;

  it('runs no pattern or validator on a string that is too long', async () => {
    const email = `${'@.'.repeat(20)} `;
    expect(await textOf('schema', { email })).toBe('schema.email: must have at most 10 characters');
    checked.mockClear();
    expect(await textOf('dto', { email })).toMatch(/^dto\.email: [^,]*10 characters$/);
    expect(checked).not.toHaveBeenCalled();
  });

  it('checks no item of an array that is too long', async () => {
    checked.mockClear();
    const lines = [{ sku: 'a' }, { sku: 'b' }, { sku: 'c' }];
    expect(await textOf('dto', { lines })).toMatch(/^dto\.lines: .*2/);
    // That is for the email.
    expect(checked).toHaveBeenCalledTimes(1);
  });

  it('builds no more of an array that is too long than it takes to refuse it', async () => {
    const lines = Array.from({ length: 1000 }, () => ({ sku: 'a' }));
    made.mockClear();
    expect(await textOf('dto', { lines })).toMatch(/^dto\.lines: .*2 elements$/);
    expect(await textOf('basket', { order: { lines } })).toMatch(/^basket\.order\.lines: .*2/);
    expect(made).toHaveBeenCalledTimes(6);
    expect(await textOf('draft', { lines })).toBe('1000');
  });

  it.each([
    ['one', 'ran'],
    ['ONE', 'names.ONE: is not a known name; use "one"'],
  ])('goes through undeclared keys few times, beside "%s"', async (key, text) => {
    const many = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`k${n}`, n]));
    const keys = jest.spyOn(Object, 'keys');
    try {
      expect(await textOf('names', { ...many, [key]: 'a' })).toBe(text);
      const walks = keys.mock.calls.filter(([each]) => Object.hasOwn(each, 'k1999'));
      expect(walks.length).toBeLessThanOrEqual(2);
    } finally {
      keys.mockRestore();
    }
  });

  it('has its Observable unsubscribed when the call times out', async () => {
    expect(await textOf('endless')).toBe('The call timed out after 20 ms.');
    expect(unsubscribed).toHaveBeenCalledTimes(1);
  });

  it.each(CLIENTS)('has its Observable unsubscribed when %s gives up', async (kind) => {
    subscribed.mockClear();
    unsubscribed.mockClear();
    const client: any = await connect(kind, app.url);
    const caller = new AbortController();
    const options = kind === '1.x' ? [undefined, caller] : [{ signal: caller.signal }];
    const call = client.callTool({ name: 'abandoned' }, ...options).catch(() => 'given up');
    await until(() => subscribed.mock.calls.length > 0);
    expect(unsubscribed).not.toHaveBeenCalled();
    caller.abort();
    await until(() => unsubscribed.mock.calls.length > 0);
    expect(await call).toBe('given up');
    await client.close();
  });

  it('may throw what cannot even be read', async () => {
    const complete = {
      ref: { type: 'ref/prompt', name: 'revoked_in_completion' },
      argument: { name: 'a', value: '' },
    };
    const replies = [
      ...['revoked', 'revoked_in_guard', 'revoked_in_interceptor'].map((name) =>
        callTool(app.url, name),
      ),
      rpc(app.url, 'completion/complete', complete),
    ];
    for (const { text } of await Promise.all(replies)) expect(text).toContain('error id');
  });

  it.each(['busy', 'chatty', 'cyclic'])(
    'gets its result through, though it reports as %s does',
    async (name) => {
      const { text } = await rpc(
        app.url,
        'tools/call',
        { name, _meta: { progressToken: 1 } },
        { revision: LEGACY },
      );
      expect(text.slice(-200)).toContain('"text":"finished"');
    },
  );

  it('that logs does not wait for a store that is silent', () => {
    const providers = [
      Tools,
      { provide: McpStore, useValue: { get: () => new Promise(() => undefined) } },
    ];
    return withApp({ imports: [McpValidationModule.forRoot()], providers }, async ({ url }) => {
      const params = {
        protocolVersion: LEGACY,
        capabilities: {},
        clientInfo: { name: 'a', version: '1' },
      };
      const session = (
        await post(url, { jsonrpc: '2.0', id: 1, method: 'initialize', params })
      ).headers.get('mcp-session-id')!;
      const { text } = await callTool(
        url,
        'cyclic',
        {},
        { revision: LEGACY, headers: { 'mcp-session-id': session } },
      );
      expect(text).toMatch(/cannot be written as JSON.*finished/s);
    });
  });
});

it("has the module's `timeoutMs` as every handler's default, except inside a task", () => {
  const later = () => new Promise((resolve) => setTimeout(resolve, 100, 'finished'));
  @Injectable()
  class Slow {
    @McpTool() plain() {
      return new Promise(() => undefined);
    }
    @McpTool({ timeoutMs: 60_000 }) patient() {
      return later();
    }
    @McpTool() @McpTask({ pollIntervalMs: 20 }) task() {
      return later();
    }
  }
  return withApp(
    { mcp: { timeoutMs: 50 }, imports: [McpTasksModule.forRoot()], providers: [Slow] },
    async ({ app }) => {
      const client = await createMcpTestClient(app);
      const texts: unknown[] = [];
      for (const name of ['plain', 'patient', 'task'])
        texts.push((await client.callTool(name)).content[0]);
      expect(texts).toMatchObject([
        { text: 'The call timed out after 50 ms.' },
        { text: 'finished' },
        { text: 'finished' },
      ]);
      await client.close();
    },
  );
});
