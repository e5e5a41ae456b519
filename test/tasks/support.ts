import { streamRpc, until } from '../support/events.js';
import { callTool, rpc, type WireOptions } from '../support/wire.js';

export const EXTENSION = 'io.modelcontextprotocol/tasks';
export const CAPABILITIES = { extensions: { [EXTENSION]: {} }, elicitation: {} };

/** A client that declares the extension. */
export function tasksAt({ url }: { url: string }, headers?: WireOptions['headers']) {
  const options = { capabilities: CAPABILITIES, headers };
  const client = {
    call: (name: string, args = {}) => callTool(url, name, args, options),
    send: (method: string, params: object) => rpc(url, method, params, options),
    get: async (taskId: string) => (await client.send('tasks/get', { taskId })).result,
    cancel: (taskId: string) => client.send('tasks/cancel', { taskId }),
    update: (taskId: string, inputResponses: unknown) =>
      client.send('tasks/update', { taskId, inputResponses }),
    listen: (...taskIds: string[]) =>
      streamRpc(url, 'subscriptions/listen', { notifications: { taskIds } }, options),
    async start(name: string, args = {}): Promise<string> {
      const { body } = await client.call(name, args);
      expect(body).toMatchObject({ result: { resultType: 'task', status: 'working' } });
      return body.result.taskId;
    },
    /** The task, once it is no longer working. */
    async settled(taskId: string) {
      let task: any;
      await until(async () => (task = await client.get(taskId)).status !== 'working');
      return task;
    },
  };
  return client;
}

export const textOf = (task: any) => task.result?.content[0].text;

/** Holds a method until the test opens it. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
