import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { reply, TOOLS } from './tools.js';

// As the SDK documents it: a server for each request, here with the schemas made beforehand.
const handler = createMcpHandler(() => {
  const server = new McpServer({ name: 'bench', version: '1.0.0' });
  for (const { name, description, schema } of TOOLS) {
    server.registerTool(name, { description, inputSchema: schema }, reply);
  }
  return server;
});

const server = createServer(toNodeHandler(handler));
server.listen(0, '127.0.0.1', () => process.send({ port: server.address().port }));
