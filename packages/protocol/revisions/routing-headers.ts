import { isUtf8 } from 'node:buffer';
import { headerOf, type Exchange } from '../engine/exchange.js';
import { McpErrorCode } from '../errors/error-codes.js';
import { Refusal } from '../errors/errors.js';
import type { RequestMessage } from '../messages/json-rpc.js';

export function headerMismatch(cause: string): Refusal {
  return new Refusal(400, McpErrorCode.HeaderMismatch, `Header mismatch: ${cause}`);
}

/**
 * Proxies route by these headers, so they must say what the body says. Throws if one differs.
 * Returns the name of the first that is missing, which is a lesser fault than a wrong version.
 */
export function compareRoutingHeaders(
  message: RequestMessage,
  exchange: Exchange,
  revision: string,
  nameParam: string | undefined,
): string | undefined {
  if (exchange.transport !== 'http') return undefined;
  const pairs: [header: string, sent: string | undefined, expected: string][] = [
    ['MCP-Protocol-Version', headerOf(exchange, 'mcp-protocol-version'), revision],
    ['Mcp-Method', headerOf(exchange, 'mcp-method'), message.method],
  ];
  const name = nameParam === undefined ? undefined : message.params[nameParam];
  // With no name in the body there is nothing to compare, and the method reports the bad params.
  if (typeof name === 'string') pairs.push(['Mcp-Name', decodedHeader(exchange, 'Mcp-Name'), name]);

  for (const [header, sent, expected] of pairs) {
    if (sent !== undefined && sent !== expected) {
      throw headerMismatch(`the ${header} header differs from the body`);
    }
  }
  return pairs.find(([, sent]) => sent === undefined)?.[0];
}

/** A header that may be written `=?base64?...?=`. */
export function decodedHeader(exchange: Exchange, header: string): string | undefined {
  const name = header.toLowerCase();
  // Node reads other bytes as Latin-1, and a proxy might read them otherwise.
  if (/[^\t -~]/.test(String(exchange.request.headers[name] ?? ''))) {
    throw headerMismatch(`the ${header} header must be ASCII, or written as =?base64?...?=`);
  }
  const value = headerOf(exchange, name);
  const encoded = value === undefined ? undefined : /^=\?base64\?(.*)\?=$/.exec(value)?.[1];
  if (encoded === undefined) return value;
  const bytes = Buffer.from(encoded, 'base64');
  // Node forgives bad padding and foreign characters, and a proxy might read those otherwise.
  if (bytes.toString('base64') !== encoded || !isUtf8(bytes)) {
    throw headerMismatch(`the ${header} header is not valid base64 of UTF-8`);
  }
  return bytes.toString();
}
