import { Inject, Injectable, Scope } from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { allow, McpTool } from 'nestjs-mcp-modules';
import { anyOf, RequiresRole, RequiresScope, UseMcpGuards } from 'nestjs-mcp-modules/guards';
import { bootError } from '../support/app.js';
import { guardedApp } from './callers.js';

function onMethod(Guard: any) {
  class Tools {
    @McpTool() @Guard run() {}
  }
  return Tools;
}

function onClass(Guard: any) {
  @Guard
  class Tools {
    @McpTool() run() {}
  }
  return Tools;
}

class Allowing {
  check() {
    return allow();
  }
}

class NestGuard {
  canActivate() {
    return true;
  }
}

@Injectable()
class NeedyGuard extends Allowing {
  constructor(@Inject('MISSING') readonly missing: unknown) {
    super();
  }
}

@Injectable({ scope: Scope.REQUEST })
class ScopedGuard extends Allowing {}

@Injectable()
class RequestGuard extends Allowing {
  constructor(@Inject(REQUEST) readonly request: unknown) {
    super();
  }
}

describe('the boot stops', () => {
  it.each([
    ['@RequiresScope', RequiresScope('a')],
    ['@RequiresRole', RequiresRole('a')],
    ['@UseMcpGuards', UseMcpGuards(Allowing)],
  ])('at %s without the module', async (name, decorator) => {
    for (const Tools of [onMethod(decorator), onClass(decorator)]) {
      const message = await bootError({ providers: [Tools] });
      expect(message).toContain('Tools.run');
      expect(message).toContain(`${name} would protect nothing. Import McpGuardsModule.forRoot()`);
    }
  });

  it.each([
    ['no scope', RequiresScope(), '@RequiresScope needs one or more names'],
    ['no role', RequiresRole(), '@RequiresRole needs one or more names'],
    ['an empty role', RequiresRole('a', ''), 'none of them empty'],
    ['an undefined scope', RequiresScope(undefined as any), 'none of them empty'],
    ['two scopes in a string', RequiresScope('a b'), '"a b" is not a scope'],
    ['a placeholder with no option', RequiresRole('${staff}'), 'no "placeholders" option'],
    ['no guard', UseMcpGuards(), '@UseMcpGuards() names no guard'],
    ['an empty anyOf', UseMcpGuards(anyOf()), 'anyOf() names no guard'],
    ['an undefined guard', UseMcpGuards(undefined as any), 'circular import'],
    ['a Nest guard', UseMcpGuards(NestGuard as any), 'NestGuard has no check() method'],
    ['a Nest guard in anyOf', UseMcpGuards(anyOf(new NestGuard() as any)), 'goes in @UseGuards'],
    ['a bare function', UseMcpGuards((() => allow()) as any), '{ check }'],
    ['a missing dependency', UseMcpGuards(NeedyGuard), 'NeedyGuard cannot be resolved'],
  ])('at %s', async (_title, decorator, hint) => {
    const message = await bootError(guardedApp({ providers: [onMethod(decorator)] }));
    expect(message).toContain('Tools.run');
    expect(message).toContain(hint);
  });

  it.each([ScopedGuard, RequestGuard])(
    'at the request-scoped %p, if it is no provider',
    async (Guard) => {
      const message = await bootError(guardedApp({ providers: [onMethod(UseMcpGuards(Guard))] }));
      expect(message).toMatch(new RegExp(`Tools\\.run.*${Guard.name}.*providers`));
    },
  );

  it.each([
    [undefined, '"placeholders" has no value for ${staff}'],
    ['', 'none of them empty'],
  ])('at a placeholder whose value is %j', async (value, hint) => {
    const providers = [onMethod(RequiresRole('${staff}'))];
    const mcp = { placeholders: () => value };
    expect(await bootError(guardedApp({ providers, mcp }))).toContain(hint);
  });

  it('at a guard on a method that is no handler', async () => {
    class Service {
      @RequiresScope('a') remove() {}
    }
    expect(await bootError(guardedApp({ providers: [Service] }))).toMatch(
      /Service\.remove.*do nothing without @McpTool/,
    );
  });
});
