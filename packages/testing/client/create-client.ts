import type { INestApplicationContext } from '@nestjs/common';
import { McpCatalogue, type Tool } from '../../core/index.js';
import { Script } from '../questions/script.js';
import { Channel } from '../wire/channel.js';
import { LegacySession } from '../wire/legacy-session.js';
import { ModernSession } from '../wire/modern-session.js';
import { MODERN_REVISION, toSettings, type McpTestClientOptions } from './options.js';
import { Records } from './records.js';
import { SessionClient } from './session-client.js';
import { startApp } from './start-app.js';
import type { McpTestClient } from './test-client.js';

/**
 * Makes a client of a Nest app or a `TestingModule`, which it initialises if need be. Its requests
 * go through the app's HTTP server, in memory. Closing the app or module ends the client too.
 *
 * @example
 * const client = await createMcpTestClient(module, { user: { id: 'ann' }, answers: [true] });
 * const result = await client.callTool('refund_order', { orderId: 7 });
 */
export async function createMcpTestClient(
  app: INestApplicationContext,
  options: McpTestClientOptions = {},
): Promise<McpTestClient> {
  const settings = toSettings(options);
  const endpoint = await startApp(app);
  const records = new Records();
  const script = new Script(settings.answers, records.questions);
  const channel = new Channel(endpoint, settings);
  const Session = settings.revision === MODERN_REVISION ? ModernSession : LegacySession;
  const session = new Session(channel, settings, script, records);
  return new SessionClient(session, records, await toolsOf(app));
}

/** Not by `tools/list`, which the app's guards, throttlers and audit would count. */
async function toolsOf(app: INestApplicationContext): Promise<Map<string, Tool>> {
  const handlers = await app.get(McpCatalogue).handlers();
  const tools = handlers.filter(({ kind }) => kind === 'tool');
  return new Map(tools.map(({ descriptor }) => [descriptor.name, descriptor as Tool]));
}
