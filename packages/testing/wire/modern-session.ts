import type { CallToolResult } from '../../core/index.js';
import type { ClientSettings } from '../client/options.js';
import type { Records } from '../client/records.js';
import type { Script } from '../questions/script.js';
import type { Channel, Reply } from './channel.js';
import { CLIENT_INFO, type Call, type Fields, type Session } from './messages.js';
import { routingHeaders } from './routing-headers.js';
import { TaskWaiter } from './task-waiter.js';

const META = 'io.modelcontextprotocol';

/** 2026-07-28: each request carries its envelope, and is sent again with the answers. */
export class ModernSession implements Session {
  private readonly tasks: TaskWaiter;
  private lastId = 0;

  constructor(
    private readonly channel: Channel,
    private readonly settings: ClientSettings,
    private readonly script: Script,
    private readonly records: Records,
  ) {
    this.tasks = new TaskWaiter((call) => this.send(call), settings, script, records);
  }

  async request(call: Call): Promise<Fields> {
    let reply = await this.send(call);
    // The server's limit of rounds ends this loop.
    while (reply.result.resultType === 'input_required') {
      const { inputRequests = {}, requestState } = reply.result;
      const inputResponses = await this.script.answerAll(inputRequests);
      reply = await this.send({
        ...call,
        params: { ...call.params, inputResponses, requestState },
      });
    }
    const isTask = reply.result.resultType === 'task';
    return withoutEnvelope(isTask ? await this.tasks.wait(reply, call) : reply.result);
  }

  outputOf(result: CallToolResult): unknown {
    return result.structuredContent;
  }

  private send(call: Call): Promise<Reply> {
    const { revision, capabilities } = this.settings;
    const id = ++this.lastId;
    const _meta = {
      progressToken: id,
      [`${META}/protocolVersion`]: revision,
      [`${META}/clientInfo`]: CLIENT_INFO,
      [`${META}/clientCapabilities`]: capabilities,
      [`${META}/logLevel`]: 'debug',
    };
    return this.channel.post(
      { id, method: call.method, params: { ...call.params, _meta } },
      {
        headers: { 'mcp-protocol-version': revision, ...routingHeaders(call) },
        signal: call.signal,
        onMessage: (message) => this.records.addNotice(message),
      },
    );
  }
}

/** Leaves what the handler gave, so that one `toEqual` holds in both eras. */
function withoutEnvelope({ resultType, _meta = {}, ...result }: Fields): Fields {
  const own = Object.entries(_meta as Fields).filter(([key]) => key !== `${META}/serverInfo`);
  return own.length > 0 ? { ...result, _meta: Object.fromEntries(own) } : result;
}
