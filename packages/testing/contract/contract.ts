import type { Prompt, Resource, ResourceTemplate, Tool } from '../../core/index.js';

/** What one caller sees of a server: its four lists, in a fixed order. */
export interface McpContract {
  /** The version of the format. */
  mcpContract: 1;
  tools: Tool[];
  prompts: Prompt[];
  resources: Resource[];
  resourceTemplates: ResourceTemplate[];
}

/** Whatever can list a server's handlers, such as the test client. Each list is whole, not a page. */
export interface McpContractSource {
  listTools(): Promise<readonly Tool[]>;
  listPrompts(): Promise<readonly Prompt[]>;
  listResources(): Promise<readonly Resource[]>;
  listResourceTemplates(): Promise<readonly ResourceTemplate[]>;
}

/** The version that is written. Every earlier one must stay readable. */
export const FORMAT_VERSION = 1;

/** The lists of a contract, each with the field by which clients address its handlers. */
export const LISTS = [
  { list: 'tools', kind: 'tool', key: 'name', noun: 'tool' },
  { list: 'prompts', kind: 'prompt', key: 'name', noun: 'prompt' },
  { list: 'resources', kind: 'resource', key: 'uri', noun: 'resource' },
  {
    list: 'resourceTemplates',
    kind: 'resourceTemplate',
    key: 'uriTemplate',
    noun: 'resource template',
  },
] as const;
