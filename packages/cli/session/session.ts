import { Client, type ClientOptions, type RequestOptions } from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { REVISIONS, type Invocation } from '../arguments/invocation.js';
import { SavedToken } from '../login/saved-token.js';
import { VERSION } from '../manifest.js';
import type { Output } from '../output.js';
import { Deadline } from './deadline.js';
import { explain } from './explain.js';
import { HttpTransport } from './http-transport.js';
import { StdioTransport } from './stdio-transport.js';

// The client's own timer would run on while the user answers an elicitation.
const NEVER_MS = 2 ** 31 - 1;
const STDIO_PROBE_MS = 10_000;
const MAX_ROUNDS = 100;

/** A connection to the server, for the length of one command. */
export interface Session {
  readonly client: Client;
  readonly tasks: TasksClientExtension;
  readonly deadline: Deadline;
  /** For each request. */
  readonly options: RequestOptions;
}

/** Connects, does the work and leaves nothing running. Whatever fails becomes a `CliError`. */
export async function withSession<T>(
  invocation: Invocation,
  output: Output,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { target, revision } = invocation;
  const authProvider = 'url' in target ? SavedToken.find(target, output) : undefined;
  const deadline = new Deadline(invocation.timeoutS);
  const options = { signal: deadline.signal, timeout: NEVER_MS };
  let transport: HttpTransport | StdioTransport | undefined;

  async function connect(negotiation: ClientOptions): Promise<Session> {
    const tasks = new TasksClientExtension();
    const client = createClient({ ...negotiation, extensions: [tasks] });
    transport =
      'url' in target ? new HttpTransport(target, authProvider) : new StdioTransport(target.stdio);
    await deadline.race(client.connect(transport, options));
    return { client, tasks, deadline, options };
  }

  try {
    const session = await connect(negotiationFor(invocation)).catch((error: unknown) => {
      // Some 2025 servers end when their first message is not `initialize`.
      const hasEnded = transport instanceof StdioTransport && transport.failure !== undefined;
      if (hasEnded && revision === undefined && !deadline.signal.aborted) return connect({});
      throw error;
    });
    return await work(session);
  } catch (error) {
    const cause: unknown = deadline.signal.aborted ? deadline.signal.reason : error;
    throw explain(cause, invocation, transport, authProvider?.scope);
  } finally {
    await transport?.close();
    deadline.dispose();
  }
}

function createClient(options: ClientOptions): Client {
  return new Client(
    { name: 'nest-mcp', version: VERSION },
    {
      ...options,
      capabilities: { elicitation: { form: {}, url: {} } },
      inputRequired: { maxRounds: MAX_ROUNDS },
      // By default it writes to the console, past `Output`.
      logger: {},
    },
  );
}

function negotiationFor({ revision, target, timeoutS }: Invocation): ClientOptions {
  if (revision !== undefined) {
    return revision === REVISIONS[0]
      ? { versionNegotiation: { mode: { pin: revision } } }
      : { supportedProtocolVersions: [revision] };
  }
  // Over stdio, a 2025 server may never answer the probe.
  const probe = 'stdio' in target ? { timeoutMs: Math.min(STDIO_PROBE_MS, timeoutS * 500) } : {};
  return { versionNegotiation: { mode: 'auto', probe } };
}
