import { ForbiddenException, Injectable, UnauthorizedException } from '@nestjs/common';
import { allow, deny, McpTool, type McpContext } from 'nestjs-mcp-modules';
import { anyOf, UseMcpGuards, type McpGuardSource } from 'nestjs-mcp-modules/guards';
import { withApp } from '../support/app.js';
import { callTool, type WireOptions } from '../support/wire.js';
import { as, guardedApp } from './callers.js';

const yes = { check: allow };
const no = (reason: string, details?: any) => ({ check: () => deny(reason, details) });
const throwing = (error: Error) => ({ check: () => Promise.reject(error) });
const broken = throwing(new Error('db is down'));

function callBehind(guard: McpGuardSource, caller?: WireOptions) {
  class Tools {
    @McpTool() @UseMcpGuards(guard) run() {
      return 'ran';
    }
  }
  return withApp(guardedApp({ providers: [Tools] }), async ({ url, logs }) => {
    const { status, result, error } = await callTool(url, 'run', {}, caller);
    const errors = logs.filter((line) => line.startsWith('error:'));
    return { status, said: error?.message ?? result.content[0].text, errors, logs };
  });
}

describe('anyOf', () => {
  it('allows at the first guard that does, and asks no further', async () => {
    expect(await callBehind(anyOf(no('a'), yes, broken))).toMatchObject({
      said: 'ran',
      errors: [],
    });
  });

  it('gives each reason once when all deny', async () => {
    const { said } = await callBehind(anyOf(no('a'), no('b'), no('a')));
    expect(said).toBe('Forbidden: a, or b');
  });

  it('takes classes and other anyOf guards', async () => {
    @Injectable()
    class OwnerGuard {
      check({ principal }: McpContext) {
        return principal?.id === 'owner' ? allow() : deny('not the owner');
      }
    }
    const guard = anyOf(no('a'), anyOf(OwnerGuard, no('b')));
    expect((await callBehind(guard, as({ sub: 'owner' }))).said).toBe('ran');
    const { said, logs } = await callBehind(guard);
    expect(said).toBe('Forbidden: a, or not the owner, or b');
    expect(logs.join('\n')).toContain('anyOf(anonymous guard, anyOf(OwnerGuard, anonymous guard))');
  });

  it('lets another guard allow after one has thrown, and logs the error', async () => {
    expect(await callBehind(anyOf(broken, yes))).toMatchObject({
      said: 'ran',
      errors: [expect.stringMatching(/Tools\.run.*db is down/s)],
    });
  });

  it('denies when one throws and none allows, and logs every error once', async () => {
    const { said, errors } = await callBehind(
      anyOf(no('a'), broken, throwing(new Error('no cache'))),
    );
    expect(said).toMatch(/^Forbidden: the access check failed \(error id [\w-]+\)$/);
    expect(errors.map((line) => /db is down|no cache/.exec(line)?.[0]).sort()).toEqual([
      'db is down',
      'no cache',
    ]);
  });

  it.each([[true], [undefined], [{ allowed: 'yes' }]])('takes %j for a mistake', async (answer) => {
    expect(await callBehind(anyOf({ check: () => answer as any }, no('a')))).toMatchObject({
      said: expect.stringMatching(/^Forbidden: the access check failed/),
      errors: [expect.stringContaining('must return allow() or deny(reason)')],
    });
  });

  it('takes a thrown 401 or 403 for a denial, not a failure', async () => {
    const forbids = throwing(new ForbiddenException('not staff'));
    expect(await callBehind(anyOf(forbids, yes))).toMatchObject({ said: 'ran', errors: [] });
    expect(
      await callBehind(anyOf(forbids, throwing(new UnauthorizedException('log in')))),
    ).toMatchObject({
      status: 401,
      said: 'Forbidden: not staff, or log in',
      errors: [],
    });
  });

  it("keeps every denial's details", async () => {
    const guard = anyOf(no('a', { plan: 'free' }), no('b', { unauthenticated: true }));
    expect((await callBehind(guard)).status).toBe(401);
  });
});
