import { ACCEPT, answeringClient } from '../support/answering.js';
import { CLIENTS, connect, connectStdio } from '../support/clients.js';
import { builtApp, startProcess } from '../support/process.js';
import { CLERK } from './tokens.js';

describe.each(['HTTP', 'stdio'])("the demo's refund over %s", (transport) => {
  it.each(CLIENTS)('reaches the user of %s as a question', async (kind) => {
    const asked: string[] = [];
    const client = answeringClient(kind, ({ message }) => {
      asked.push(message);
      return ACCEPT;
    });
    const demo = transport === 'HTTP' ? await startProcess('demo') : undefined;
    try {
      if (demo) await connect(kind, demo.url, { client, headers: CLERK });
      else await connectStdio(kind, builtApp('demo', 'stdio'), client);

      const result = await client.callTool({ name: 'refund_order', arguments: { orderId: 1012 } });
      expect(result.structuredContent).toMatchObject({ id: 1012, status: 'refunded' });
      expect(asked).toHaveLength(1);
    } finally {
      await client.close();
      await demo?.close();
    }
  });
});
