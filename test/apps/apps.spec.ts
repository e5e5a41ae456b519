import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Injectable } from '@nestjs/common';
import { McpPrompt, McpResource, McpTool } from 'nestjs-mcp-modules';
import { McpAppResource, McpAppsModule, McpUi } from 'nestjs-mcp-modules/apps';
import { ADAPTERS, bootError, useApp, withApp } from '../support/app.js';
import { CLIENTS, connect } from '../support/clients.js';
import { rpc } from '../support/wire.js';

const MIME = 'text/html;profile=mcp-app';
const HTML = '<!doctype html><p>Café</p>';
const folder = mkdtempSync(join(tmpdir(), 'views-'));
const [file, otherFile] = [join(folder, 'chart.html'), join(folder, 'other.html')];
for (const path of [file, otherFile]) writeFileSync(path, HTML);
afterAll(() => rmSync(folder, { recursive: true }));

const csp = { resourceDomains: ['https://*.cdn.example'] };
const mapUi = {
  csp: { connectDomains: ['wss://tiles.example'] },
  domain: 'map.example',
  prefersBorder: false,
};

@Injectable()
class Views {
  @McpTool({ meta: { owner: 'sales' } })
  @McpUi({ uri: 'ui://chart', file })
  chart() {
    return 'data';
  }

  @McpTool()
  @McpUi({ uri: 'ui://chart', file: pathToFileURL(file), visibility: ['app'] })
  refresh() {
    return 'data';
  }

  @McpTool()
  plain() {
    return 'data';
  }

  @McpAppResource({ uri: 'ui://map', ...mapUi, permissions: ['geolocation'] })
  map() {
    return HTML;
  }
}

/** A provider with one method for each list of decorators. */
function providerWith(...methods: MethodDecorator[][]) {
  class Broken {}
  methods.forEach((decorators, index) => {
    const descriptor = { value: () => HTML, configurable: true };
    Object.defineProperty(Broken.prototype, `m${index}`, descriptor);
    for (const decorate of decorators) decorate(Broken.prototype, `m${index}`, descriptor);
  });
  return Broken;
}

describe.each(ADAPTERS)('McpAppsModule on %s', (adapter) => {
  const imports = [McpAppsModule.forRootAsync({ useFactory: () => ({ csp }) })];
  const server = useApp({ adapter, imports, providers: [Views] });

  it.each(CLIENTS)('shows %s the extension, the links and the views', async (kind) => {
    const client = await connect(kind, server.url);
    const { tools } = await client.listTools();
    const { resources } = await client.listResources();
    const reads = await Promise.all(resources.map(({ uri }) => client.readResource({ uri })));
    expect(client.getServerCapabilities()?.extensions).toEqual({
      'io.modelcontextprotocol/ui': { mimeTypes: [MIME] },
    });
    await client.close();

    expect(tools.map(({ _meta }) => _meta)).toEqual([
      { owner: 'sales', ui: { resourceUri: 'ui://chart' } },
      { ui: { resourceUri: 'ui://chart', visibility: ['app'] } },
      undefined,
    ]);
    const views = [
      {
        uri: 'ui://map',
        mimeType: MIME,
        _meta: { ui: { ...mapUi, permissions: { geolocation: {} } } },
      },
      { uri: 'ui://chart', mimeType: MIME, _meta: { ui: { csp } } },
    ];
    expect(resources).toEqual(views.map((view) => ({ ...view, name: expect.any(String) })));
    expect(reads.flatMap(({ contents }) => contents)).toEqual(
      views.map((view) => ({ ...view, text: HTML })),
    );
  });
});

describe('McpAppsModule', () => {
  const imports = [McpAppsModule.forRoot()];
  const tool = (uri: string, more = {}) => [McpTool(), McpUi({ uri, ...more })];

  it('reads a file once, and gives a view with nothing to say no _meta', () => {
    const path = join(folder, 'once.html');
    writeFileSync(path, HTML);
    return withApp(
      { imports, providers: [providerWith(tool('ui://a', { file: path }))] },
      async ({ url }) => {
        rmSync(path);
        expect((await rpc(url, 'resources/list')).result.resources[0]).not.toHaveProperty('_meta');
        const { result } = await rpc(url, 'resources/read', { uri: 'ui://a' });
        expect(result.contents).toEqual([{ uri: 'ui://a', mimeType: MIME, text: HTML }]);
      },
    );
  });

  it.each<[string, MethodDecorator[][], RegExp]>([
    ['a link to no resource', [tool('ui://a')], /Broken\.m0: no view has the URI/],
    [
      'a link to what is no view',
      [tool('ui://a'), [McpResource({ uri: 'ui://a' })]],
      /Broken\.m0: no view/,
    ],
    [
      'a missing file',
      [tool('ui://a', { file: join(folder, 'no.html') })],
      /Broken\.m0: .*no\.html .*ENOENT/,
    ],
    [
      'two files for one URI',
      [tool('ui://a', { file }), tool('ui://a', { file: otherFile })],
      /Broken\.m0 and Broken\.m1/,
    ],
    [
      'a file and a method for one URI',
      [tool('ui://a', { file }), [McpAppResource({ uri: 'ui://a' })]],
      /Broken\.m0 .* Broken\.m1/,
    ],
    ['a link of another scheme', [tool('https://a', { file })], /Broken\.m0: .*"ui:\/\/"/],
    ['a view of another scheme', [[McpAppResource({ uri: 'app://a' })]], /Broken\.m0: .*"ui:\/\/"/],
    [
      'a view of another type',
      [[McpAppResource({ uri: 'ui://a', mimeType: 'text/html' } as never)]],
      /Broken\.m0: .*MIME/,
    ],
    [
      'a link on a prompt',
      [[McpPrompt(), McpUi({ uri: 'ui://a', file })]],
      /Broken\.m0: @McpUi goes on a tool/,
    ],
    [
      'a tool that no one may call',
      [tool('ui://a', { file, visibility: [] })],
      /Broken\.m0: "visibility"/,
    ],
    [
      'a visibility that is no list',
      [tool('ui://a', { file, visibility: 'app' })],
      /Broken\.m0: "visibility" must list/,
    ],
    [
      'permissions that are no list',
      [[McpAppResource({ uri: 'ui://a', permissions: 'camera' as never })]],
      /Broken\.m0: "permissions" must list/,
    ],
    [
      'an unknown permission',
      [[McpAppResource({ uri: 'ui://a', permissions: ['usb' as never] })]],
      /Broken\.m0: "usb"/,
    ],
    [
      'a directive in a CSP origin',
      [[McpAppResource({ uri: 'ui://a', csp: { frameDomains: ['https://a; script-src *'] } })]],
      /Broken\.m0: "csp.frameDomains"/,
    ],
  ])('stops the boot on %s', async (_case, methods, message) => {
    expect(await bootError({ imports, providers: [providerWith(...methods)] })).toMatch(message);
  });

  it.each([[tool('ui://a', { file })], [[McpAppResource({ uri: 'ui://a' })]]])(
    'is needed by its decorators (%#)',
    async (decorators) => {
      expect(await bootError({ providers: [providerWith(decorators)] })).toMatch(
        /Broken\.m0: .*McpAppsModule/,
      );
    },
  );
});
