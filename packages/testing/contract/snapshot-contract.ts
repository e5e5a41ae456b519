import { FORMAT_VERSION, type McpContract, type McpContractSource } from './contract.js';
import { toContract } from './file/to-contract.js';

/** Records what a source lists. The order of its handlers and of their keys makes no difference. */
export async function snapshotContract(source: McpContractSource): Promise<McpContract> {
  const [tools, prompts, resources, resourceTemplates] = await Promise.all([
    source.listTools(),
    source.listPrompts(),
    source.listResources(),
    source.listResourceTemplates(),
  ]);
  return toContract({ mcpContract: FORMAT_VERSION, tools, prompts, resources, resourceTemplates });
}
