import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { startApp } from '../support/app.js';
import { DESK } from './desk.js';
import { ROOT, run, start, useFolder } from './run.js';

const TOKEN = 'sesame-0123456789';
const HTML = { 'content-type': 'text/html' };
const JSON_TYPE = { 'content-type': 'application/json' };

const routes: Record<string, RequestListener> = {
  '/401': ({ headers }, response) => {
    const message = `${headers.authorization?.slice(7)} is no key for ${String(headers['x-shop'])}`;
    response.writeHead(401, JSON_TYPE).end(JSON.stringify({ message }));
  },
  '/bearer': (_, response) => response.writeHead(401, { 'www-authenticate': 'Bearer' }).end(),
  '/403': (_, response) => response.writeHead(403).end(),
  '/404': (_, response) => response.writeHead(404, HTML).end('<h1>Lost</h1>'),
  '/page': (_, response) => response.writeHead(200, HTML).end('<h1>Welcome</h1>'),
  '/rest': (_, response) => response.writeHead(200, JSON_TYPE).end('{"status": "up"}'),
  '/silent': () => {},
};

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

describe('a server that is of no use', () => {
  const server = createServer((request, response) => routes[request.url!]!(request, response));
  let origin: string;
  beforeAll(async () => void (origin = await listen(server)));
  afterAll(() => server.close().closeAllConnections());

  it.each([
    ['/401', 'HTTP 401 Unauthorized ([hidden] is no key for 7). Send valid credentials'],
    ['/403', 'HTTP 403 Forbidden'],
    ['/404', 'HTTP 404 Not Found. Is that the MCP endpoint?'],
    ['/page', 'an HTML page'],
    ['/rest', 'something other than JSON-RPC'],
    ['/silent', 'Timed out after 2 s'],
  ])('at %s gives one line and exit code 3', async (path, cause) => {
    const headers = ['--header', `Authorization: Bearer ${TOKEN}`, '-H', 'X-Shop:7'];
    const ended = await run(['list', '--url', origin + path, '--timeout', '2', ...headers]);

    expect(ended).toEqual({
      code: 3,
      stdout: '',
      stderr: expect.stringMatching(/^nest-mcp: .*\n$/),
    });
    expect(ended.stderr).toContain(cause);
    expect(ended.stderr).not.toContain(TOKEN);
  });

  it.each(['/401', '/bearer'])(
    'at %s has no OAuth, so a header is advised and no login',
    async (path) => {
      const { stderr } = await run(['list', '--url', origin + path]);
      expect(stderr).toMatch(/as with --header "Authorization: Bearer <token>"\.\n$/);
    },
  );
});

it('names a refused connection, without the query', async () => {
  const server = createServer();
  const origin = await listen(server);
  await once(server.close(), 'close');

  expect(await run(['list', '--url', `${origin}/mcp?key=${TOKEN}`])).toMatchObject({
    code: 3,
    stderr: `nest-mcp: Could not connect to ${origin}/mcp: the connection was refused (ECONNREFUSED).\n`,
  });
});

it('masks a key in the query, which a Nest app repeats when the path is wrong', async () => {
  const desk = await startApp(DESK);
  const { stderr } = await run(['list', '--url', `${desk.url}/wrong?key=${TOKEN}`]);
  await desk.close();

  expect(stderr).toContain('Cannot POST /mcp/wrong?key=[hidden]');
});

it('notices a connection that breaks during a call', async () => {
  const desk = await startApp(DESK);
  const command = start(['call', 'wait', '--url', desk.url]);
  await command.says('Waiting');
  desk.app.getHttpServer().closeAllConnections();
  const { code, stderr } = await command.ended;
  await desk.close();

  expect(code).toBe(3);
  expect(stderr).toContain('The connection closed before the reply came.');
});

it('exits 2 on wrong usage', async () => {
  expect(await run(['list', '--url', 'localhost:3000/mcp'])).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/^nest-mcp: --url must begin with http:\/\/.*\n$/),
  });
});

describe('with no peer installed', () => {
  const folder = useFolder();
  const main = join(folder, 'dist/esm/cli/main.js');
  beforeAll(() => {
    for (const path of ['package.json', 'dist/esm/cli', 'dist/esm/peers']) {
      cpSync(join(ROOT, path), join(folder, path), { recursive: true });
    }
  });

  it('has help, also after a command', async () => {
    const { code, stdout } = await run(['call', '--help'], { main });

    expect(code).toBe(0);
    expect(stdout).toMatch(/^Usage: nest-mcp.*Exit codes:/s);
  });

  it('has a version', async () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    expect(await run(['--version'], { main })).toMatchObject({ code: 0, stdout: `${version}\n` });
  });

  it('says what to install', async () => {
    const { code, stderr } = await run(['list', '--stdio', 'true'], { main });

    expect(code).toBe(2);
    expect(stderr).toContain('npm install --save-dev "@modelcontextprotocol/client@^2');
  });
});
