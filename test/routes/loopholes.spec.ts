import { Body, Controller, Get, Injectable, Param, Post, Query, UseGuards } from '@nestjs/common';
import { AuthGuard, PassportModule, PassportStrategy } from '@nestjs/passport';
import { ApiBody } from '@nestjs/swagger';
import type { McpRouteOptions } from 'nestjs-mcp-modules/routes';
import { Strategy } from 'passport-http-bearer';
import { bootError, PLATFORMS, useApp, withApp } from '../support/app.js';
import { outcome, routesApp, toolsAt } from './support.js';

describe('`omit` and `fixed`', () => {
  @Controller()
  class AppController {
    @Get('search') search(@Query() query: any) {
      return query;
    }
    @Get('files/:owner') files(@Param('owner') owner: string) {
      return { owner };
    }
    @Post('save')
    @ApiBody({ schema: { anyOf: [{ type: 'object' }, { type: 'array', items: {} }] } })
    save(@Body() body: any) {
      return { body };
    }
  }

  const call = (method: string, options: McpRouteOptions, args: object = {}) =>
    withApp(
      routesApp([AppController], {
        configure: (app: any) => app.set('query parser', 'extended'),
        routes: { configure: (route) => route.method === method && options },
      }),
      async ({ url, logs }) => ({ answer: await outcome(url, `app_${method}`, args), logs }),
    );

  it('keep out a name with brackets that is sent as a nested object', async () => {
    const query = { filter: { deleted: true, colour: 'red' } };
    const { answer } = await call('search', { omit: ['filter[deleted]'] }, { query });
    expect(answer).toEqual({ filter: { colour: 'red' } });
  });

  it('set a name with brackets, beside what the model puts in that object', () =>
    withApp(
      routesApp([AppController], {
        configure: (app: any) => app.set('query parser', 'extended'),
        routes: {
          configure: ({ method }) =>
            method === 'search' && { fixed: { 'filter[owner][id]': 7, 'filter[tags][]': 'a' } },
        },
      }),
      async ({ url }) => {
        const search = (query?: object) => outcome(url, 'app_search', { query });
        const filter = { owner: { id: '7' }, tags: ['a'] };
        expect(await search()).toEqual({ filter });
        expect(await search({ filter: { owner: { id: 8 }, tags: ['b'] } })).toEqual({ filter });
        expect(await search({ filter: { owner: { id: 8, name: 'bo' }, size: 2 } })).toEqual({
          filter: { owner: { id: '7', name: 'bo' }, tags: ['a'], size: '2' },
        });
        for (const query of [
          { filter: 'all' },
          { filter: [{ size: 2 }] },
          { filter: { owner: 8 } },
          { filter: { 'owner][id': 8 } },
          { 'filter[owner][id][]': 8 },
        ]) {
          expect(await search(query)).toMatch(/^error: .*cannot be written in a query/);
        }
      },
    ));

  it.each([
    ['search', 'filter.owner'],
    ['save', 'owner.id'],
    ['save', 'owner[id]'],
  ])('stop the boot if "%s" is given %s, which would not be reached', async (method, name) => {
    const configure = (route) => route.method === method && { fixed: { [name]: 7 } };
    const message = await bootError(routesApp([AppController], { routes: { configure } }));
    expect(message).toContain(`"fixed" names "${name}", which the route lacks`);
    expect(message).toContain('only in an open query, as in "filter[owner]"');
  });

  it('keep a key out of each item, where a body may be one object or many', async () => {
    const body = [{ name: 'a', role: 'admin' }, 'b'];
    const { answer } = await call('save', { omit: ['role'] }, { body });
    expect(answer).toEqual({ body: [{ name: 'a' }, 'b'] });
  });

  it.each([
    ['search', { where: () => ({ tenant: undefined, open: true }) }],
    ['search', { where: { tenant: null, open: true } }],
    ['search', { where: { tenants: [] } }],
    ['search', { tenants: [null] }],
    ['files', { owner: { id: 1 } }],
  ])('send nothing to "%s" if a URL would lose part of a value (%#)', async (method, fixed) => {
    const { answer, logs } = await call(method, { fixed });
    expect(answer).toMatch(/^error: Internal error/);
    expect(logs.join()).toContain('cannot be written in a URL');
  });

  it('send no body whose value would turn into `null` as JSON', async () => {
    const { answer, logs } = await call('save', {
      fixed: { owner: (ctx) => Number(ctx.principal?.id) },
    });
    expect(answer).toMatch(/^error: Internal error/);
    expect(logs.join()).toContain('"fixed" gave no value for "owner"');
    expect((await call('save', { fixed: { owner: null } })).answer).toEqual({
      body: { owner: null },
    });
  });

  it('send a nested value that is whole', async () => {
    const { answer } = await call('search', { fixed: { where: { tenants: ['a'], open: false } } });
    expect(answer).toEqual({ where: { tenants: ['a'], open: 'false' } });
  });
});

describe.each(PLATFORMS)('a guard that answers by itself, on %s,', (adapter) => {
  /** As an OAuth strategy does, it redirects and never calls back. */
  @Injectable()
  class LoginStrategy extends PassportStrategy(Strategy, 'login') {
    authenticate(this: any, request) {
      if (request.query.code) this.success({ id: 'ann' });
      else this.redirect('/elsewhere');
    }
    validate() {}
  }

  /** Passport writes to Node's own response. */
  class LoginGuard extends AuthGuard('login') {
    getResponse(context) {
      const response = context.switchToHttp().getResponse();
      return response.raw ?? response;
    }
  }

  const neverReturns = {
    canActivate(context) {
      context.switchToHttp().getResponse().status(401).send('Sign in');
      return new Promise<boolean>(() => undefined);
    },
  };

  const throughRequest = {
    canActivate(context) {
      context.switchToHttp().getRequest().res?.redirect('/elsewhere');
      return false;
    },
  };

  @Controller()
  class AppController {
    @Get('login') @UseGuards(LoginGuard) login() {}
    @Get('stuck') @UseGuards(neverReturns) stuck() {}
    @Get('sent') @UseGuards(throughRequest) sent() {}
    @Get('open') open() {}
  }

  const app = useApp(
    routesApp([AppController], {
      adapter,
      imports: [PassportModule.register({})],
      providers: [LoginStrategy],
    }),
  );
  const soon = () => ({ signal: AbortSignal.timeout(5000) });

  it('holds up no list', async () => {
    expect(Object.keys(await toolsAt(app.url, soon()))).toEqual(['app_login', 'app_open']);
  });

  it('is left to the route if it has read the input', async () => {
    expect(await outcome(app.url, 'app_login', {}, soon())).toContain('pointing to /elsewhere');
  });

  it.each(['app_stuck', 'app_sent'])(
    'denies %s, and does not answer in its place',
    async (name) => {
      expect(await outcome(app.url, name, {}, soon())).toBe('Forbidden: access denied');
    },
  );
});
