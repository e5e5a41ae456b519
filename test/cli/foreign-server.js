// A 2025 server on the official 1.x SDK, with habits that ours does not have.
// Usage: node foreign-server.js [strict | silent | stubborn | circular] [words to echo...]
import { InMemoryTaskStore } from '@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  ListResourcesRequestSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';

const [habit, ...words] = process.argv.slice(2);
const inputSchema = { type: 'object' };
const tools = [
  { name: 'about', description: 'Clears \u001b[2Jthe\nscreen', inputSchema },
  { name: 'orders.find', inputSchema: { anyOf: [inputSchema] } },
  { name: 'crash', inputSchema },
  { name: 'queued', inputSchema, execution: { taskSupport: 'required' } },
];
const text = (value) => ({ content: [{ type: 'text', text: value }] });

const server = new Server(
  { name: 'foreign', version: '1.0.0' },
  {
    capabilities: { tools: {}, resources: {}, tasks: { requests: { tools: { call: {} } } } },
    taskStore: new InMemoryTaskStore(),
  },
);
server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: [], nextCursor: null }));
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools,
  ...(habit === 'circular' && { nextCursor: 'again' }),
}));
server.setRequestHandler(CallToolRequestSchema, async ({ params }, { taskStore }) => {
  if (params.name === 'crash') {
    console.error('Out of \u001b[31mcheese');
    process.exit(7);
  }
  if (params.name === 'queued' && params.task) {
    const task = await taskStore.createTask({ pollInterval: 10 });
    setImmediate(() => taskStore.storeTaskResult(task.taskId, 'completed', text('Dequeued.')));
    return { task };
  }
  return text(JSON.stringify({ pid: process.pid, words, colour: process.env.COLOUR }));
});

console.log('Listening\n{"level":"info"}');
const transport = new StdioServerTransport();
await server.connect(transport);

const { onmessage } = transport;
transport.onmessage = (message) => {
  const isProbe = message.method === 'server/discover';
  if (isProbe && habit === 'strict') process.exit(1);
  if (!isProbe || habit !== 'silent') onmessage(message);
};
if (habit === 'stubborn') {
  process.on('SIGTERM', () => {});
  // Long enough to outlive the spec's check, and no longer.
  setTimeout(() => {}, 30_000);
}
