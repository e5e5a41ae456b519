import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { echoReply, type EchoCall } from './echo.js';

const server = createServer((request, response) => {
  const chunks: Buffer[] = [];
  request.on('data', (chunk: Buffer) => chunks.push(chunk));
  request.on('end', () => {
    const reply = echoReply(JSON.parse(Buffer.concat(chunks).toString()) as EchoCall);
    response.setHeader('Content-Type', 'application/json').end(JSON.stringify(reply));
  });
});
server.listen(0, '127.0.0.1', () =>
  process.send?.({ port: (server.address() as AddressInfo).port }),
);
