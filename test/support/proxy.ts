import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';

/**
 * A round-robin proxy on loopback with no affinity. As load balancers do, it tries the next
 * replica only if the connection was refused, so never with a request that one has accepted.
 */
export async function startProxy(origins: () => string[]) {
  let turn = 0;
  const server = createServer((request, response) => {
    const chunks: Buffer[] = [];
    const attempt = (triesLeft: number) => {
      const targets = origins();
      const url = new URL(request.url!, targets[turn++ % targets.length]);
      const options = { method: request.method, headers: request.rawHeaders, agent: false };
      const upstream = forward(url, options as never, (reply) => {
        response.writeHead(reply.statusCode!, reply.headers).flushHeaders();
        reply.on('error', () => response.destroy()).pipe(response);
      });
      upstream.on('error', (error: NodeJS.ErrnoException) => {
        if (error.code === 'ECONNREFUSED' && triesLeft > 0) attempt(triesLeft - 1);
        else if (response.headersSent) response.destroy();
        else response.writeHead(502).end(error.code);
      });
      response.once('close', () => upstream.destroy());
      upstream.end(Buffer.concat(chunks));
    };
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.once('end', () => attempt(origins().length * 2));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
