import { once } from 'node:events';
import { connect as connectHttp2 } from 'node:http2';
import { connect } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { McpModule } from 'nestjs-mcp-modules';
import { PLATFORMS, withApp, type RunningApp } from '../../support/app.js';
import { until } from '../../support/events.js';
import { MODERN } from '../../support/wire.js';
import { Desk, desk, used } from './desk.js';

function message(method: string, params: { name?: string } & Record<string, unknown>) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': MODERN,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': MODERN,
    'mcp-method': method,
    ...(params.name && { 'mcp-name': params.name }),
  };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } });
  return { headers, body };
}

const listen = message('subscriptions/listen', { notifications: { toolsListChanged: true } });
const dump = message('tools/call', { name: 'dump', arguments: { bytes: 100_000 } });
const slow = message('tools/call', { name: 'slow' });

/** What follows a client's leaving waits for no I/O. */
async function expectNothingHeld(server: RunningApp) {
  for (let turn = 0; turn < 5; turn++) await nextTurn();
  const names = ['streams', 'requests', 'heldBytes'] as const;
  expect(names.filter((name) => used(server, name) !== 0)).toEqual([]);
}

describe.each(PLATFORMS)('a client that leaves with pipelined requests on %s', (adapter) => {
  /** Gives the function that leaves, and waits until the server knows. */
  function pipeline({ app, origin }: RunningApp, ...messages: (typeof listen)[]) {
    const accepted = once(app.getHttpServer(), 'connection');
    const socket = connect(Number(new URL(origin).port), '127.0.0.1');
    for (const { headers, body } of messages) {
      const lines = Object.entries({
        host: 'localhost',
        'content-length': body.length,
        ...headers,
      });
      const head = lines.map(([name, value]) => `${name}: ${value}\r\n`).join('');
      socket.write(`POST /mcp HTTP/1.1\r\n${head}\r\n${body}`);
    }
    return async () => {
      const [ofServer] = await accepted;
      socket.destroy();
      await new Promise((resolve) => ofServer.once('close', resolve));
    };
  }

  it('gives back the streams, calls and replies that waited behind the first', () =>
    withApp(desk({}, adapter), async (server) => {
      const tools = server.app.get(Desk);
      const leave = pipeline(server, listen, listen, dump, slow);
      await until(() => used(server, 'streams') === 2 && used(server, 'heldBytes') > 100_000);
      await until(() => tools.running.length === 1);
      await leave();
      tools.finish();
      await expectNothingHeld(server);
      expect(tools.aborted).toBe(1);
    }));

  it('takes no stream if it has left while a gate waited', async () => {
    const { gate, verdicts } = waitingGate();
    await withApp({ ...desk({}, adapter), mcp: { endpointGuards: [gate] } }, async (server) => {
      const leave = pipeline(server, listen, listen);
      await until(() => verdicts.length === 2);
      await leave();
      for (const allow of verdicts) allow();
      await expectNothingHeld(server);
    });
  });
});

it('an HTTP/2 client that has left while a gate waited takes no stream', async () => {
  const { gate, verdicts } = waitingGate();
  @Module({ imports: [McpModule.forRoot({ endpointGuards: [gate] })], providers: [Desk] })
  class App {}
  const app = await NestFactory.create(App, new FastifyAdapter({ http2: true }), { logger: false });
  await app.listen(0, '127.0.0.1');
  const session = connectHttp2(await app.getUrl());
  try {
    const accepted = once(app.getHttpServer(), 'stream');
    const request = session.request({ ':method': 'POST', ':path': '/mcp', ...listen.headers });
    request.end(listen.body);
    await until(() => verdicts.length === 1);
    const [ofServer] = await accepted;
    const closed = once(ofServer, 'close');
    request.close(8 /* CANCEL */);
    await closed;
    verdicts[0]!();
    await expectNothingHeld({ app } as RunningApp);
  } finally {
    session.destroy();
    await app.close();
  }
});

function waitingGate() {
  const verdicts: (() => void)[] = [];
  const canActivate = () => new Promise<boolean>((give) => verdicts.push(() => give(true)));
  return { gate: { canActivate }, verdicts };
}
