import { createServer, request as forward } from 'node:http';
import { listenOnLoopback } from './loopback.js';

/**
 * A round-robin proxy on loopback with no affinity. As load balancers do, it tries the next
 * replica only if the connection was refused, so never with a request that one has accepted.
 */
export async function startProxy(origins: () => string[]) {
  /** Each request that a replica has begun to answer. */
  const answered: { origin: string; method: string; body: string }[] = [];
  let turn = 0;
  const server = createServer((request, response) => {
    const chunks: Buffer[] = [];
    const attempt = ([origin, ...others]: string[]) => {
      if (!origin) return void response.writeHead(502).end('ECONNREFUSED');
      const body = Buffer.concat(chunks);
      const options = { method: request.method, headers: request.rawHeaders, agent: false };
      const upstream = forward(new URL(request.url!, origin), options as never, (reply) => {
        answered.push({ origin, method: request.method!, body: body.toString() });
        response.writeHead(reply.statusCode!, reply.headers).flushHeaders();
        reply.on('error', () => response.destroy()).pipe(response);
      });
      upstream.on('error', (error: NodeJS.ErrnoException) => {
        if (error.code === 'ECONNREFUSED') attempt(others);
        else if (response.headersSent) response.destroy();
        else response.writeHead(502).end(error.code);
      });
      response.once('close', () => upstream.destroy());
      upstream.end(body);
    };
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.once('end', () => {
      const targets = origins();
      const first = turn++ % targets.length;
      attempt([...targets.slice(first), ...targets.slice(0, first)]);
    });
  });
  // Node would close an idle connection after 5 s, just as a client may be sending on it.
  server.keepAliveTimeout = 0;
  const { origin, close } = await listenOnLoopback(server);
  return { url: `${origin}/mcp`, answered, close };
}
