import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { McpTasksModule } from 'nestjs-mcp-modules/tasks';
import { ExportsTools } from '../../apps/demo/src/exports/exports.tools.js';
import { OrderArchive } from '../../apps/demo/src/exports/order-archive.js';
import { OrdersService } from '../../apps/demo/src/orders/orders.service.js';
import { withApp } from '../support/app.js';
import { CLIENTS, connect } from '../support/clients.js';
import { useProcess } from '../support/process.js';
import { callTool, post, rpc } from '../support/wire.js';
import { CLERK } from './tokens.js';

const capabilities = { extensions: { 'io.modelcontextprotocol/tasks': {} } };

async function startExport(url: string) {
  const { result } = await callTool(url, 'export_orders', {}, { capabilities });
  expect(result).toMatchObject({ resultType: 'task', status: 'working' });
  const send = async (method: string) =>
    (await rpc(url, method, { taskId: result.taskId }, { capabilities })).result;
  const until = async (done: (task: any) => boolean) => {
    for (; ; await setTimeout(20)) {
      const task = await send('tasks/get');
      if (task.status !== 'working' || done(task)) return task;
    }
  };
  return { send, until };
}

describe("the demo's export", () => {
  const demo = useProcess('demo');
  let exported: any;

  beforeAll(async () => {
    const order = { customer: '=SUM(1,2) "Ltd"', lines: [{ sku: 'TAPE', quantity: 1 }] };
    await post(`${demo.origin}/orders`, order, CLERK);
    exported = await (await startExport(demo.url)).until(() => false);
  });

  it('completes as a task, with every order, and a formula as text', () => {
    expect(exported).toMatchObject({
      status: 'completed',
      result: { content: [{ type: 'resource', resource: { mimeType: 'text/csv' } }] },
    });
    const lines = exported.result.content[0].resource.text.trimEnd().split('\r\n');
    expect(lines).toHaveLength(14);
    expect(lines.slice(0, 2)).toEqual([
      '"id","placedAt","customer","status","totalCents"',
      '1001,"2026-01-12T00:00:00.000Z","Harbor Coffee","delivered",19600',
    ]);
    expect(lines[13]).toMatch(/^1013,"[^"]+","'=SUM\(1,2\) ""Ltd""","open",2400$/);
  });

  it.each(CLIENTS)('gives the same file to client %s, which declares no tasks', async (kind) => {
    const client = await connect(kind, demo.url);
    try {
      const { content } = await client.callTool({ name: 'export_orders', arguments: {} });
      expect(content).toEqual(exported.result.content);
    } finally {
      await client.close();
    }
  });
});

it("the demo's export reports its progress, and stops reading once it is cancelled", async () => {
  const reads: Promise<unknown>[] = [];

  // Holds back the second page, so that the export cannot end before it is cancelled.
  class HeldArchive extends OrderArchive {
    override page(offset: number, signal: AbortSignal) {
      const turn = offset === 0 ? Promise.resolve() : once(signal, 'abort');
      const read = turn.then(() => super.page(offset, signal));
      reads.push(read);
      return read;
    }
  }
  const archive = { provide: OrderArchive, useValue: new HeldArchive(new OrdersService()) };
  const setup = { imports: [McpTasksModule.forRoot()], providers: [ExportsTools, archive] };

  await withApp(setup, async ({ url }) => {
    const { send, until } = await startExport(url);
    const { statusMessage } = await until((task) => task.statusMessage);
    expect(statusMessage).toContain('Exported 4 of 12 orders');

    await send('tasks/cancel');
    await expect(reads[1]).rejects.toMatchObject({ name: 'AbortError' });
    expect(await send('tasks/get')).toMatchObject({ status: 'cancelled' });
    expect(reads).toHaveLength(2);
  });
});
