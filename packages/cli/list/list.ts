import type { Invocation } from '../arguments/invocation.js';
import { EXIT } from '../cli-error.js';
import { Listings } from '../session/listings.js';
import { withSession, type Session } from '../session/session.js';
import type { Output } from '../terminal/output.js';
import { printCatalogue, type Catalogue } from './print-catalogue.js';
import { warningsFor } from './warnings.js';

/** `nest-mcp list` */
export async function list(invocation: Invocation, output: Output): Promise<number> {
  const catalogue = await withSession(invocation, readCatalogue);
  if (invocation.json) output.printJson(catalogue);
  else printCatalogue(catalogue, output);
  return EXIT.ok;
}

async function readCatalogue(session: Session): Promise<Catalogue> {
  const listings = new Listings(session);
  const tools = await listings.listTools();
  return {
    server: session.client.getServerVersion(),
    revision: session.client.getNegotiatedProtocolVersion(),
    tools: tools.map((tool) => ({ ...tool, bytes: Buffer.byteLength(JSON.stringify(tool)) })),
    prompts: await listings.listPrompts(),
    resources: await listings.listResources(),
    resourceTemplates: await listings.listResourceTemplates(),
    warnings: warningsFor(tools),
  };
}
