/** What the baselines are sent: the same bytes as the MCP servers. */
export interface EchoCall {
  readonly id: number;
  readonly params: { readonly arguments: { readonly text: string } };
}

/** And they send as much back, though they check nothing. */
export function echoReply({ id, params }: EchoCall): object {
  return {
    jsonrpc: '2.0',
    id,
    result: { content: [{ type: 'text', text: params.arguments.text }] },
  };
}
