import { McpErrorCode } from '../../core/index.js';
import { FORMAT_VERSION, type McpContract, type McpContractSource } from './contract.js';
import { toContract } from './file/to-contract.js';
import { own } from './json.js';

/** Records what a source lists. The order of its handlers and of their keys makes no difference. */
export async function snapshotContract(source: McpContractSource): Promise<McpContract> {
  const [tools, prompts, resources, resourceTemplates] = await Promise.all([
    source.listTools(),
    source.listPrompts().catch(noneIfNotOffered),
    source.listResources().catch(noneIfNotOffered),
    source.listResourceTemplates().catch(noneIfNotOffered),
  ]);
  return toContract({ mcpContract: FORMAT_VERSION, tools, prompts, resources, resourceTemplates });
}

/** A server that has no prompts, or no resources, does not offer the method that lists them. */
function noneIfNotOffered(error: unknown): [] {
  if (own(error, 'code') === McpErrorCode.MethodNotFound) return [];
  throw error;
}
