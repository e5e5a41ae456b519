import { ACCEPT, answeringClient, DECLINE } from '../support/answering.js';
import { CLIENTS, connect, connectStdio } from '../support/clients.js';
import { builtApp, startProcess } from '../support/process.js';
import { CLERK } from './tokens.js';

describe.each(['HTTP', 'stdio'])("the demo's refund over %s", (transport) => {
  it.each(CLIENTS)('happens only when the user of %s accepts, and only once', async (kind) => {
    const asked: string[] = [];
    const answers = [DECLINE, ACCEPT];
    const client = answeringClient(kind, ({ message }) => answers[asked.push(message) - 1]!);
    const demo = transport === 'HTTP' ? await startProcess('demo') : undefined;
    const refund = () => client.callTool({ name: 'refund_order', arguments: { orderId: 1012 } });
    const status = async () => {
      const { contents } = await client.readResource({ uri: 'orders://by-id/1012' });
      return JSON.parse((contents[0] as { text: string }).text).status;
    };
    try {
      if (demo) await connect(kind, demo.url, { client, headers: CLERK });
      else await connectStdio(kind, builtApp('demo', 'stdio'), client);

      expect((await refund()).content).toEqual([{ type: 'text', text: 'Left as it is.' }]);
      expect(await status()).toBe('open');
      // A second run past the question would have met the conflict that the next call meets.
      expect((await refund()).structuredContent).toMatchObject({ id: 1012, status: 'refunded' });
      expect(await refund()).toMatchObject({ isError: true });
      expect(asked).toEqual(Array(2).fill(expect.stringMatching(/^Refund \$[\d.]+ to .* 1012\?$/)));
    } finally {
      await client.close();
      await demo?.close();
    }
  });
});
