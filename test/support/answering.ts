import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { createClient, type ClientKind } from './clients.js';

/** An official client, not yet connected, whose user answers every form and URL as given. */
export function answeringClient(kind: ClientKind, answer: (params: any) => object) {
  const client = createClient(kind, { elicitation: { form: {}, url: {} } });
  const method = kind === '1.x' ? ElicitRequestSchema : 'elicitation/create';
  client.setRequestHandler(method as 'elicitation/create', ({ params }) => answer(params) as never);
  return client;
}

export const ACCEPT = { action: 'accept', content: {} };
export const DECLINE = { action: 'decline' };
