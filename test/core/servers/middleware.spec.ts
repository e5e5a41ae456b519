import { Module, type MiddlewareConsumer } from '@nestjs/common';
import { McpTool } from 'nestjs-mcp-modules';
import { PLATFORMS, useApp, withApp } from '../../support/app.js';
import { rpc } from '../../support/wire.js';

class Tools {
  @McpTool() ping() {
    return 'pong';
  }
}

function authenticate(_request, response) {
  response.statusCode = 401;
  response.end();
}
const trace = (_request, _response, next) => next();

class Passing {
  canActivate = () => true;
}
class Common extends Passing {}
class Staff extends Passing {}
class Quota extends Passing {}

const warningsIn = (logs: string[]) => logs.filter((line) => /^warn: .*middleware/.test(line));

describe.each(PLATFORMS)("middleware of the default server's on %s", (adapter) => {
  @Module({})
  class Auth {
    configure(consumer: MiddlewareConsumer) {
      consumer.apply(trace).forRoutes('*all');
      consumer.apply(authenticate).forRoutes('mcp', 'together');
      consumer.apply(authenticate).forRoutes('apart');
    }
  }
  const servers = {
    open: { path: 'admin/mcp' },
    narrowed: { path: 'narrowed', toolsets: {} },
    counted: { path: 'counted', endpointGuards: [Quota] },
    together: { path: 'together' },
    apart: { path: 'apart' },
    guarded: { path: 'guarded', endpointGuards: [Staff] },
    meant: { path: 'meant', public: true },
  };
  const app = useApp({
    adapter,
    imports: [Auth],
    providers: [Tools],
    mcp: { servers, endpointGuards: [Common], countingGuards: [Quota] },
  });

  it('is warned of for each named server that it leaves open, with the cure', () => {
    const warning = (server: string, paths: string) =>
      expect.stringContaining(
        `The middleware authenticate runs for the default server, and not for the server "${server}". Bind it to ${paths} too, or give that server "endpointGuards" of its own or "public: true"`,
      );
    expect(warningsIn(app.logs)).toEqual([
      warning('open', '"admin/mcp"'),
      warning('narrowed', '"narrowed" and "narrowed/*rest"'),
      warning('counted', '"counted"'),
    ]);
  });

  it('runs as the warnings say', async () => {
    const statusAt = async (path: string) =>
      (await rpc(`${app.origin}/${path}`, 'server/discover')).status;
    const paths = ['mcp', 'together', 'apart', 'admin/mcp'];
    expect(await Promise.all(paths.map(statusAt))).toEqual([401, 401, 401, 200]);
  });
});

it('middleware from app.use() is warned of too, under a global prefix', () =>
  withApp(
    {
      providers: [Tools],
      mcp: { servers: { admin: { path: 'admin/mcp' }, below: { path: 'mcp/below' } } },
      configure: (app) => app.setGlobalPrefix('api').use('/api/mcp', authenticate).use(trace),
    },
    ({ logs }) =>
      expect(warningsIn(logs)).toEqual([
        expect.stringMatching(/middleware authenticate runs .* not for the server "admin"/),
      ]),
  ));
