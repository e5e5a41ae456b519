import { fileURLToPath } from 'node:url';
import { describeWith } from '../support/programs.js';
import { rpc } from '../support/wire.js';
import { partsOf, useConsolePage } from './page-support.js';
import { accessibilityFaults, GUARDED, PLAIN, useConsole } from './support.js';

const SCREENSHOT = fileURLToPath(new URL('../../docs/images/console.png', import.meta.url));
const CLERK = 'Authorization: Bearer demo-clerk';

describeWith('chromium', "the console's page on the demo, on Express", (chromium) => {
  const demo = useConsole({ ...PLAIN, demo: true });
  const open = useConsolePage(chromium, demo);

  it('shows nothing without its key or with a wrong one, and opens once it has the link', async () => {
    const { page, main, press, listedAs } = await open(`${demo.address}#/default/tool/find_orders`);
    await main.getByRole('heading', { name: 'The console needs its key' }).waitFor();
    expect(await main.getByRole('alert').count()).toBe(0);

    await main.getByLabel('Link or key').fill('wrong ☃');
    await press('Open');
    await main.getByText('The app refused this key').waitFor();
    expect(await page.content()).not.toContain('Order desk');
    expect(await accessibilityFaults(page)).toEqual([]);

    await page.goto(demo.link);
    await listedAs('anonymous');
    expect(page.url()).toBe(`${demo.address}#/default/tool/find_orders`);
    await main.getByRole('heading', { name: 'find_orders' }).waitFor();
  });

  it('finds a handler by keyboard, and gives it an address that opens in a new tab', async () => {
    const { page, main, listed, listedAs, fact } = await open();
    await listedAs('anonymous');
    expect(await fact('Gates')).toContain('DemoAuthGuard');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    expect(await page.locator(':focus h1').innerText()).toBe('/mcp');
    await page.keyboard.press('/');
    await page.keyboard.type('ORDERSTOOLS open');
    expect(await listed()).toEqual(['ship_order']);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await main.getByText('Marks an open order as shipped').first().waitFor();
    expect(await page.locator(':focus h1').innerText()).toBe('ship_order');
    expect(await fact('Method')).toBe('OrdersTools.shipOrder');
    expect(await fact('Guards')).toBe('RequiresScope(orders:write)');
    expect(await fact('Size')).toMatch(/^About \d+ tokens$/);
    expect(await main.locator('.arguments').innerText()).toMatch(
      /orderId required\s+integer.*\s+The order number/,
    );
    expect(page.url()).toBe(`${demo.address}#/default/tool/ship_order`);

    const opened = page.context().waitForEvent('page');
    await page.evaluate('void window.open(location.href, "_blank", "noopener")');
    await partsOf(await opened)
      .main.getByRole('heading', { name: 'ship_order' })
      .waitFor();
  });

  it('gives an address to a template and a route, and says when an address leads nowhere', async () => {
    const { page, main, search, entry, listed, listedAs, fact } = await open();
    await entry('orders://by-id/{id}').click();
    await page.reload();
    await main.getByRole('heading', { name: 'orders://by-id/{id}' }).waitFor();
    await listedAs('anonymous');

    await page.getByLabel('Show', { exact: true }).selectOption('Routes');
    expect(await listed()).toHaveLength(2);
    await search.fill('/products/:');
    await search.press('Enter');
    expect(await fact('Route')).toBe('GET /products/:sku');
    await search.fill('no such thing');
    await page.getByText('Nothing matches.').waitFor();

    await page.goto(`${demo.address}#/default/prompt/100%`);
    await main.getByRole('heading', { name: 'No such prompt' }).waitFor();
    await page.goto(`${demo.address}#/gone`);
    await main.getByRole('link', { name: '/staff/mcp' }).click();
    await entry('cancel_order').waitFor();
  });

  it('says what is wrong with a pasted header, and keeps the caller', async () => {
    const { caller, paste, listedAs } = await open();
    await paste('demo-viewer');
    for (const [text, problem] of [
      ['no header at all', 'Line 1 is not of the form "Name: value".'],
      ['X-Tenant: 1\n\nx-tenant: 2', 'Line 3 repeats the header x-tenant.'],
      ['X-Tenant:', 'Line 1 has no value.'],
      ['Authorization: Bearer eyJ…', 'Line 1 has a character that a header cannot carry.'],
      ['Cookie: sid=1', 'Line 1 sets a cookie'],
      ['Origin: https://shop.example', 'Line 1 sets origin, which only the browser may.'],
    ] as const) {
      await paste(text);
      await caller.getByRole('alert').getByText(problem).waitFor();
    }
    await listedAs('viewer');
  });

  it('says so when the server has no sign-in', async () => {
    const { caller, press, openCallerForm } = await open();
    await openCallerForm();
    await press('Sign in');
    await caller.getByText('This server names no authorization server').waitFor();
  });

  it.each([
    ['light', 1280],
    ['dark', 360],
  ] as const)('is accessible in the %s theme at %d px', async (colorScheme, width) => {
    const { page, main, entry, goTo, paste, listedAs, caller, overflows } = await open(demo.link, {
      colorScheme,
      viewport: { width, height: 800 },
    });
    const check = async () => {
      expect(await accessibilityFaults(page)).toEqual([]);
      expect(await overflows()).toBe(false);
    };
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    await listedAs('anonymous');
    await check();
    await entry('create_order').click();
    await paste('Bearer unknown');
    await caller.getByRole('alert').waitFor();
    await check();
    await goTo('Requests');
    await main.getByText('refused 401').first().waitFor();
    await check();
    await goTo('Connect');
    await check();

    const ofSystem = await background();
    await page.getByLabel('Theme').selectOption(colorScheme === 'dark' ? 'light' : 'dark');
    expect(await background()).not.toBe(ofSystem);
  });

  it("shows a tool's result beside what the caller may not see", async () => {
    const { page, main, entry, paste, press, listedAs } = await open(demo.link, {
      viewport: { width: 1280, height: 932 },
      deviceScaleFactor: process.env.UPDATE_SCREENSHOTS ? 1.5 : 1,
    });
    await paste('demo-viewer');
    await listedAs('viewer');
    await press('Change caller');
    await entry('find_orders').click();
    await main.getByLabel('customer', { exact: true }).fill('Kiln');
    await main.getByLabel('status', { exact: true }).selectOption({ label: 'open' });
    await press('Call');
    await main.getByText('Kiln Ceramics').first().waitFor();
    expect(await entry('refund_order').innerText()).toContain('Hidden by');
    if (process.env.UPDATE_SCREENSHOTS) await page.screenshot({ path: SCREENSHOT });
  });
});

describeWith(
  'chromium',
  "the console's page on the demo, on Fastify with a prefix and helmet",
  (chromium) => {
    const demo = useConsole({ ...GUARDED, demo: true });
    const open = useConsolePage(chromium, demo);

    it('takes the key out of the address, and sends it to the API alone', async () => {
      const { page, listedAs } = await open('about:blank');
      const sent: string[] = [];
      page.on('request', (request) => {
        const told = JSON.stringify([request.url(), request.headers()]);
        if (!request.isNavigationRequest() && told.includes(demo.key)) sent.push(request.url());
      });
      await page.goto(demo.link);
      await listedAs('anonymous');
      expect(page.url()).toBe(demo.address);
      expect(sent).toContain(`${demo.address}/api/catalogue`);
      expect(sent.filter((url) => !url.startsWith(`${demo.address}/api/`))).toEqual([]);
      expect(sent.join()).not.toContain(demo.key);
    });

    it('names the guard that hides a handler, and the gate that refuses a caller', async () => {
      const { page, main, caller, entry, paste, press, listedAs } = await open();
      await listedAs('anonymous');
      expect(await entry('ship_order').innerText()).toMatch(/Hidden by .*RequiresScope/);
      expect(await entry('find_orders').innerText()).not.toContain('Hidden');
      await entry('ship_order').click();
      await main.getByText(/Hidden from this caller by .*RequiresScope/).waitFor();

      await paste(CLERK);
      await listedAs('clerk');
      expect(await page.getByText(/^Hidden (by|from this caller by)/).count()).toBe(0);

      await paste('Bearer unknown');
      await caller.getByText('status 401, before any handler. It does not accept').waitFor();
      expect(await caller.getByRole('alert').innerText()).toContain('DemoAuthGuard');
      await press('Be anonymous');
      await listedAs('anonymous');

      await page.getByLabel('Server', { exact: true }).selectOption('/api/staff/mcp');
      // Each server has a form of its own, and this one is not there at once.
      await caller.getByText('status 401').waitFor();
      await paste('demo-viewer');
      await caller.getByText('status 403').waitFor();
      expect(await caller.getByRole('alert').innerText()).toContain('StaffGuard');
      expect(await entry('cancel_order').innerText()).toContain('Hidden by StaffGuard');
    });

    it("shows another client's requests as they come, with reasons and without values", async () => {
      const { page, main, goTo, press } = await open();
      const rows = main.getByRole('list', { name: 'Requests' }).locator('> li');
      const call = (name: string, args: object) =>
        rpc(
          demo.url,
          'tools/call',
          { name, arguments: args },
          { headers: { authorization: 'Bearer demo-viewer' } },
        );
      await goTo('Requests');
      await main.getByLabel("The console's own").uncheck();
      await main.getByText('No requests yet').waitFor();

      await call('find_orders', { customer: 'a private name' });
      await call('ship_order', { orderId: 1011 });
      await rows.nth(1).waitFor();
      expect(await rows.allInnerTexts()).toEqual([
        expect.stringMatching(/denied.*ship_order.*viewer.*RequiresScope/s),
        expect.stringMatching(/ok.*tools\/call find_orders.*viewer/s),
      ]);
      expect(await page.content()).not.toMatch(/a private name|demo-viewer/);

      await press('Pause');
      await Promise.all([
        page.waitForResponse(async (response) => (await response.text()).includes('find_orders')),
        call('find_orders', {}),
      ]);
      await page.waitForRequest(/api\/requests/);
      expect(await rows.count()).toBe(2);
      await press('Resume');
      await rows.nth(2).waitFor();

      await main.getByRole('searchbox').fill('denied');
      await rows.getByRole('link').click();
      await main.getByRole('heading', { name: 'ship_order' }).waitFor();
    });

    it("gives each client's lines, with no credential in them", async () => {
      const { page, main, goTo, paste, listedAs } = await open(demo.link, {
        permissions: ['clipboard-read', 'clipboard-write'],
      });
      const lines = (name: string) => main.getByRole('region', { name }).locator('pre').innerText();
      await goTo('Connect');
      expect(await lines('Codex')).toBe(`codex mcp add order-desk --url ${demo.url}`);
      await main.getByRole('button', { name: 'Copy the lines for Claude Code' }).click();
      await main.getByText('Copied').waitFor();
      expect(await page.evaluate('navigator.clipboard.readText()')).toBe(
        `claude mcp add --transport http order-desk ${demo.url}`,
      );

      await paste(CLERK);
      await listedAs('clerk');
      expect(await lines('Claude Code')).toContain('--header "authorization: $MCP_AUTHORIZATION"');
      expect(await lines('Codex')).toBe(
        `[mcp_servers.order-desk]\nurl = "${demo.url}"\nenv_http_headers = { "authorization" = "MCP_AUTHORIZATION" }`,
      );
      expect(JSON.parse(await lines('Cursor')).mcpServers).toEqual({
        'order-desk': { url: demo.url, headers: { authorization: '${env:MCP_AUTHORIZATION}' } },
      });
      expect(JSON.parse(await lines('VS Code'))).toMatchObject({
        servers: {
          'order-desk': {
            type: 'http',
            url: demo.url,
            headers: { authorization: '${input:MCP_AUTHORIZATION}' },
          },
        },
        inputs: [{ type: 'promptString', id: 'MCP_AUTHORIZATION', password: true }],
      });
      expect(JSON.parse(await lines('Claude Desktop')).mcpServers['order-desk'].args).toEqual([
        ...['-y', 'mcp-remote', demo.url, '--allow-http'],
        ...['--header', 'authorization:${MCP_AUTHORIZATION}'],
      ]);
      expect(await main.innerText()).not.toContain('demo-clerk');
    });
  },
);
